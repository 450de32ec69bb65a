import errno
import io

import numpy as np
import pytest

from analytics.video.writer import write_video


class FullDisk(io.BytesIO):
    def write(self, data):
        if self.tell() > 1000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


def test_a_disk_that_fills_in_the_middle_of_a_clip_is_named_as_the_cause():
    noise = np.random.default_rng(0).integers(0, 256, (100, 120, 160, 3), np.uint8)
    with pytest.raises(OSError, match="No space left"):
        write_video(FullDisk(), zip(np.arange(100) / 25, noise, strict=True), threads=1)
