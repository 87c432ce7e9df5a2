"""Which items a plan's report holds, and where their files go."""

from dataclasses import dataclass
from pathlib import Path

from boxbart.report.catalog import ITEMS, SECTIONS, items_of
from boxbart.report.items import Item, Results, Section
from boxbart.report.scale_note import scale_note
from boxbart.study.freshness.fingerprint import fingerprint
from boxbart.study.plan import Plan
from boxbart.study.xbart.data.user import notes_file

INDEX = "index"


@dataclass(frozen=True)
class Layout:
    plan: Plan
    published_folder: Path
    prefix: str = ""
    """Snakemake puts this before a rule's paths, but not before those in its parameters."""

    @property
    def folder(self) -> str:
        return f"reports/{self.plan.config.scale}"

    @property
    def entry_file(self) -> str:
        return f"data/work/{self.plan.config.scale}/entries/{{item}}.json"

    @property
    def results_file(self) -> str:
        return f"data/results/{self.plan.config.scale}/{{design}}/rows.parquet"

    def sections(self, page: str) -> list[Section]:
        """A target's page has its own sections. The index has all but the benchmarks."""
        if page != INDEX:
            return [section for section in SECTIONS if section.target == page]
        return [s for s in SECTIONS if s.kind != "benchmark" and (s.kind != "user" or self._rendered(s))]

    def items(self, page: str) -> list[Item]:
        return [item for section in self.sections(page) for item in self._rendered(section)]

    def designs(self, page: str) -> list[str]:
        """The designs behind a page. The index also runs those that a user added and no item shows."""
        shown = [design for item in self.items(page) for design in item.needs]
        added = [name for name in self.plan.units if page == INDEX and name not in self.plan.protocol.designs]
        return list(dict.fromkeys(shown + added))

    def files(self, item: Item) -> list[str]:
        stem = f"{self.folder}/{'figures' if item.kind == 'figure' else 'tables'}/{item.name}"
        extensions = ("pdf", "png", "svg") if item.kind == "figure" else ("csv", "tex")
        return [f"{stem}.{extension}" for extension in extensions]

    def results(self, name: str) -> Results:
        item, designs = ITEMS[name], self.plan.config.designs
        return Results(
            {
                design: (self.prefix + self.results_file.format(design=design), designs[design].experiment)
                for design in item.needs
            },
            [str(self.published_folder / f"{table}.csv") for table in item.published],
            {design: self.plan.added(design) for design in item.needs},
            table_notes={
                name: notes_file(name, table)
                for name, table in self.plan.config.tables.items()
                if "xbart_user_tables" in item.needs
            },
        )

    def code(self, name: str) -> str:
        return fingerprint(ITEMS[name].function).digest + fingerprint("boxbart.report.render:render").digest

    def scale_note(self, name: str) -> str:
        return scale_note(self.plan, ITEMS[name].needs)

    def _rendered(self, section: Section) -> list[Item]:
        """Claims and scores can say "not run" themselves; other items need rows from some design."""
        return [
            item
            for item in items_of(section)
            if item.kind in ("claims", "scores")
            or not item.needs
            or any(map(self.plan.units.get, item.needs))
        ]
