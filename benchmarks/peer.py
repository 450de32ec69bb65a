"""What a user would assemble instead: MOG2 + ByteTrack. Run by the peer's own Python.

peer.py track VIDEO | peer.py decode VIDEO
"""

import sys

import av

WIDTH = 480
LEAST_AREA_PX = 100


def decode(video):
    with av.open(video) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        yield from container.decode(stream)


def track(video):
    import cv2
    import numpy as np
    import supervision
    from trackers import ByteTrackTracker

    background, tracker, seen = cv2.createBackgroundSubtractorMOG2(), ByteTrackTracker(), set()
    small, large = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)
    scaler = av.video.reformatter.VideoReformatter()
    for frame in decode(video):
        height = round(WIDTH * frame.height / frame.width)
        picture = scaler.reformat(frame, WIDTH, height, "bgr24").to_ndarray()
        _, mask = cv2.threshold(background.apply(picture), 200, 255, cv2.THRESH_BINARY)
        mask = cv2.morphologyEx(
            cv2.morphologyEx(mask, cv2.MORPH_OPEN, small), cv2.MORPH_CLOSE, large
        )
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        found = [cv2.boundingRect(c) for c in contours if cv2.contourArea(c) > LEAST_AREA_PX]
        boxes = np.array(found, float).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        detections = supervision.Detections(boxes, confidence=np.ones(len(boxes)))
        seen.update(tracker.update(detections).tracker_id.tolist())
    return len(seen)


if __name__ == "__main__":
    task, video = sys.argv[1:]
    print(track(video) if task == "track" else sum(1 for _ in decode(video)))
