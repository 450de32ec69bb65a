"""Keep a digest of each camera's and each site's day."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "gt_days",
        sa.Column("camera_id", sa.Integer),
        sa.Column("site_id", sa.Integer),
        sa.Column("start_s", sa.Double, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
        sa.Column("times", sa.LargeBinary, nullable=False),
        sa.Column("cells", sa.LargeBinary, nullable=False),
        *(
            sa.ForeignKeyConstraint(
                [f"{owner}_id"],
                [f"gt_{owner}s.id"],
                name=op.f(f"fk_gt_days_{owner}_id"),
                ondelete="CASCADE",
            )
            for owner in ("camera", "site")
        ),
    )
    op.create_index(op.f("ix_gt_days_camera_id"), "gt_days", ["camera_id", "site_id", "start_s"])
