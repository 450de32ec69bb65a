"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "gt_runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.Column("width_px", sa.Integer(), nullable=False),
        sa.Column("height_px", sa.Integer(), nullable=False),
        sa.Column("duration_s", sa.Double(), nullable=False),
        sa.Column("start_time", sa.Text(), nullable=True),
        sa.Column("time_zone", sa.Text(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("scene", sa.Text(), nullable=True),
        sa.Column("track_count", sa.Integer(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gt_runs")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "gt_saved_scenes",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scene", sa.Text(), nullable=False),
        sa.Column("width_px", sa.Integer(), nullable=False),
        sa.Column("height_px", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_gt_saved_scenes")),
    )
    op.create_table(
        "gt_assets",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_assets_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "name", name=op.f("pk_gt_assets")),
    )
    op.create_table(
        "gt_corrections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("object_class", sa.Text(), nullable=True),
        sa.Column("staff", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_corrections_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gt_corrections")),
    )
    op.create_index(op.f("ix_gt_corrections_run_id"), "gt_corrections", ["run_id"], unique=False)
    op.create_table(
        "gt_coverage",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_coverage_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_coverage_run_id"), "gt_coverage", ["run_id"], unique=False)
    op.create_table(
        "gt_crossings",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("time_s", sa.Double(), nullable=True),
        sa.Column("x_px", sa.Double(), nullable=True),
        sa.Column("y_px", sa.Double(), nullable=True),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("along_line", sa.Double(), nullable=True),
        sa.Column("half_width", sa.Double(), nullable=True),
        sa.Column("front_s", sa.Double(), nullable=True),
        sa.Column("rear_s", sa.Double(), nullable=True),
        sa.Column("speed_kmh", sa.Double(), nullable=True),
        sa.Column("speed_sd_kmh", sa.Double(), nullable=True),
        sa.Column("speed_reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_crossings_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_crossings_run_id"), "gt_crossings", ["run_id"], unique=False)
    op.create_table(
        "gt_heat",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("minute", sa.Integer(), nullable=False),
        sa.Column("cells", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_heat_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_heat_run_id"), "gt_heat", ["run_id"], unique=False)
    op.create_table(
        "gt_incidents",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=True),
        sa.Column("end_s", sa.Double(), nullable=True),
        sa.Column("x_px", sa.Double(), nullable=True),
        sa.Column("y_px", sa.Double(), nullable=True),
        sa.Column("distance_m", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_incidents_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_incidents_run_id"), "gt_incidents", ["run_id"], unique=False)
    op.create_table(
        "gt_jobs",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("for_worker", sa.Boolean(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("remaining_s", sa.Double(), nullable=True),
        sa.Column("preview_jpeg", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_jobs_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_gt_jobs")),
        sa.UniqueConstraint("fingerprint", name=op.f("uq_gt_jobs_fingerprint")),
    )
    op.create_table(
        "gt_segments",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("segment", sa.Integer(), nullable=False),
        sa.Column("result", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_segments_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "segment", name=op.f("pk_gt_segments")),
    )
    op.create_table(
        "gt_stays",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("enter_s", sa.Double(), nullable=True),
        sa.Column("exit_s", sa.Double(), nullable=True),
        sa.Column("cut_start", sa.Boolean(), nullable=False),
        sa.Column("cut_end", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_stays_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_stays_run_id"), "gt_stays", ["run_id"], unique=False)
    op.create_table(
        "gt_tracks",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=True),
        sa.Column("end_s", sa.Double(), nullable=True),
        sa.Column("tracked_s", sa.Double(), nullable=True),
        sa.Column("object_class", sa.Text(), nullable=False),
        sa.Column("length_m", sa.Double(), nullable=True),
        sa.Column("width_m", sa.Double(), nullable=True),
        sa.Column("height_m", sa.Double(), nullable=True),
        sa.Column("staff_zone_s", sa.Double(), nullable=True),
        sa.Column("time_s", sa.Double(), nullable=True),
        sa.Column("x_px", sa.Double(), nullable=True),
        sa.Column("y_px", sa.Double(), nullable=True),
        sa.Column("speed_kmh", sa.Double(), nullable=True),
        sa.Column("speed_sd_kmh", sa.Double(), nullable=True),
        sa.Column("speed_reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_tracks_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_tracks_run_id"), "gt_tracks", ["run_id"], unique=False)
    op.create_table(
        "gt_trajectories",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=False),
        sa.Column("sample_count", sa.Integer(), nullable=False),
        sa.Column("detected_class", sa.Text(), nullable=True),
        sa.Column("samples", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_trajectories_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "track_id", name=op.f("pk_gt_trajectories")),
    )
    op.create_table(
        "gt_travel",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=True),
        sa.Column("end_s", sa.Double(), nullable=True),
        sa.Column("dx_m", sa.Double(), nullable=True),
        sa.Column("dy_m", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["gt_runs.id"], name=op.f("fk_gt_travel_run_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_gt_travel_run_id"), "gt_travel", ["run_id"], unique=False)
