import subprocess
import sys

import numpy as np

from analytics.detection.regions import Regions


def test_a_new_process_loads_a_cached_kernel_before_it_is_called():
    """This rests on numba's own way of listing its cache, which a release of it may change."""
    Regions(np.zeros((8, 8), np.uint8))
    script = (
        "from analytics.jobs.warm_up import load_stage_one; load_stage_one(lambda: True)\n"
        "from analytics.detection.regions import _label; print(len(_label.stats.cache_hits))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) >= 1


def test_a_cached_kernel_runs_without_the_compiler():
    Regions(np.zeros((8, 8), np.uint8))
    script = (
        "import sys, numpy; from analytics.detection.regions import Regions\n"
        "Regions(numpy.zeros((8, 8), 'u1')); print('numba.np.npyimpl' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
