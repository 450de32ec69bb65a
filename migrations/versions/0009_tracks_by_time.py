"""Find the tracks of a moment without reading every track of the run."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_index(
        op.f("ix_gt_trajectories_run_id"), "gt_trajectories", ["run_id", "end_s", "start_s"]
    )
