"""Deleting a run, or only its footage. Runs may share an upload, and users' own files stay."""

from analytics.api.store import Store
from analytics.api.uploads import delete_folder
from analytics.jobs import queue
from analytics.model.errors import InputError
from analytics.model.run import RunFacts
from analytics.storage.erasing import erase_run
from analytics.storage.locks import discard_lock


def delete_footage(store: Store, facts: RunFacts) -> None:
    """The run's uploads, and the clips of every run that was made from them."""
    store.database.check_writable()
    own = store.uploads.holding(facts.files)
    sharing = [other for other in store.runs() if own & store.uploads.holding(other.files)]
    for other in sharing:
        if other.state != "finished":
            raise InputError(
                f"Run {other.id} is not finished, and needs this footage. "
                "Let it finish, or delete that run."
            )
    for each in (facts, *sharing):
        delete_folder(store.cache_of(each))
    for upload_id in own:
        store.uploads.delete(upload_id)


def delete_run(store: Store, facts: RunFacts) -> None:
    """With its uploads, unless another run uses them."""
    others = [other for other in store.runs() if other.id != facts.id]
    in_use = store.uploads.holding(file for other in others for file in other.files)
    # Files go first: if this is cut off, the run is still there to be deleted again.
    queue.cancel(store.database, facts.id)
    delete_folder(store.cache_of(facts))
    for upload_id in store.uploads.holding(facts.files) - in_use:
        store.uploads.delete(upload_id)
    erase_run(store.database, facts.id)
    discard_lock(store.database, facts.id)
