"""Background work, kept as rows so that a restart loses none of it."""

from .leases import lease, renewing_lease
from .queue import (
    Job,
    Jobs,
    cancel_jobs,
    drop_stale_jobs,
    enqueue,
    hurry_jobs,
    jobs_owned_by,
    queued_jobs,
    transfer_jobs,
)
from .schedule import Schedule
