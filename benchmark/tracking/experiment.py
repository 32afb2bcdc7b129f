"""The runs of an MLflow experiment: a parent per invocation, and a child per stored run."""

from collections.abc import Iterable
from dataclasses import dataclass

from lexboard.benchmark.results.folder import StoredRun
from lexboard.benchmark.results.outcomes import Failure
from lexboard.benchmark.tracking import content
from lexboard.benchmark.tracking.ledger import Key
from lexboard.benchmark.tracking.store import Store
from lexboard.benchmark.tracking.views import save_view

_PARENT = "mlflow.parentRunId"
_PAGE = 1000


@dataclass(frozen=True)
class Logged:
    """What MLflow has of a stored run."""

    id: str
    tags: dict[str, str]
    #: False if its logging was cut short.
    is_whole: bool
    is_deleted: bool

    @property
    def key(self) -> Key:
        return Key(self.tags["run_folder"], self.tags.get("created", ""))

    @property
    def is_old(self) -> bool:
        """Whether it is still as release 0.2.0 logged it."""
        return "set" not in self.tags


class Experiment:
    """Reads and changes the experiment of a store."""

    def __init__(self, store: Store) -> None:
        self._client, self.id = store.open()
        self._parents: dict[str, str] = {}

    def logged(self, row: str | None = None) -> list[Logged]:
        """The runs of one row, or all, with those that were deleted."""
        from mlflow.entities import ViewType

        query = f"tags.row = '{row}'" if row else "tags.row != '' and tags.run_folder != ''"
        found: list[Logged] = []
        token = None
        while True:
            page = self._client.search_runs([self.id], query, ViewType.ALL, _PAGE, page_token=token)
            found += (
                Logged(
                    run.info.run_id,
                    run.data.tags,
                    run.info.status == "FINISHED",
                    run.info.lifecycle_stage == "deleted",
                )
                for run in page
            )
            if not (token := page.token):
                return found

    def add(self, run: StoredRun, parent: str) -> Exception | None:
        """Log a run whole or not at all. Returns why, if this run alone could not be logged."""
        run_id = self._create(content.run_name(run), content.tags(run), parent)
        try:
            content.log_content(self._client, run_id, run)
            save_view(self._client, self.id, run.gold)
            self._client.set_terminated(run_id)
        except Exception as error:
            self.delete(run_id)  # This fails too if the fault is the store's.
            return error
        return None

    def add_failure(self, failure: Failure, parent: str) -> None:
        tags = {"mlflow.note.content": failure.public_reason}
        self._client.set_terminated(self._create(failure.name, tags, parent), "FAILED")

    def describe(self, logged: Logged, run: StoredRun) -> None:
        """Give a run that release 0.2.0 logged the name, tags and view that a new one gets."""
        from mlflow.entities import RunTag

        tags = {name: text for name, text in content.tags(run).items() if name not in logged.tags}
        tags |= {"row": content.row_of(run), "mlflow.runName": content.run_name(run)}
        save_view(self._client, self.id, run.gold)
        self._client.log_batch(logged.id, tags=[RunTag(*tag) for tag in tags.items()])

    def delete(self, run_id: str) -> None:
        """Move a run, and a parent that it leaves without children, to the deleted runs."""
        parent = self._client.get_run(run_id).data.tags[_PARENT]
        self._client.delete_run(run_id)
        if not self._client.search_runs([self.id], f"tags.`{_PARENT}` = '{parent}'", max_results=1):
            self._client.delete_run(parent)
            self._parents = {name: id_ for name, id_ in self._parents.items() if id_ != parent}

    def mark_latest(self, rows: Iterable[str]) -> None:
        """Tag the newest run of each of these rows as the latest, and no other."""
        for row in rows:
            shown = [each for each in self.logged(row) if each.is_whole and not each.is_deleted]
            for age, each in enumerate(sorted(shown, key=lambda r: r.key.created, reverse=True)):
                if each.tags.get("latest") != (value := str(age == 0).lower()):
                    self._client.set_tag(each.id, "latest", value)

    def end(self, parent: str, status: str) -> None:
        if parent in self._parents:
            self._client.set_terminated(self._parents[parent], status)

    def _create(self, name: str, tags: dict[str, str], parent: str) -> str:
        def create(name: str, tags: dict[str, str]) -> str:
            tags = {"mlflow.source.name": "lexboard", **tags}
            return str(self._client.create_run(self.id, tags=tags, run_name=name[:250]).info.run_id)

        if parent not in self._parents:
            self._parents[parent] = create(parent, {})
            # Ended now and again later, so that a killed command leaves no parent running.
            self.end(parent, "FINISHED")
        return create(name, tags | {_PARENT: self._parents[parent]})
