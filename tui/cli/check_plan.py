"""What one run of `symdb check` looks at, and with which settings."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from attrs import evolve, fields_dict

from svm.batch.check_jobs import Settings
from svm.batch.discovery import Plan, Source, sources
from svm.batch.targets import is_left_out
from svm.engine.engine import Budget
from svm.engine.scenarios.check_result import CheckResult
from svm.options import Options, Target
from tui.cli.per_path import Glob, PerPath
from tui.cli.triage import Triage

_Bundle = TypeVar("_Bundle", Options, Budget)


class CheckPlan(Plan):
    def __init__(self, settings: Settings, per_path: PerPath, triage: Triage) -> None:
        super().__init__(settings)
        self.sources: list[Source] = []
        self._per_path, self._triage = per_path, triage
        self._excluded: Sequence[Glob] = ()
        self._exempt: set[str] = set()
        self._touched: set[Target] | None = None

    def choose(self, targets: Sequence[str], excluded: Sequence[Glob], force_exclude: bool) -> None:
        """What the user names is checked even if it is excluded, unless `force_exclude` is set."""
        found = sources(targets)
        if force_exclude:
            found = [
                _as_found(each) for each in found if not (each.named and is_left_out(each.target.location))
            ]
        self._excluded = excluded
        self._exempt = {
            each.target.location for each in found if each.named and self._is_excluded(each.target)
        }
        self.sources = [source for source in found if source.named or not self._is_excluded(source.target)]

    def keep_changed(self, targets: Sequence[str], revision: str) -> None:
        """Files that were edited come before those that only use them."""
        from svm.batch.changes import touched

        locations = dict.fromkeys(Target.parse(each).location for each in targets)
        changes = touched(revision, locations, from_merge_base=True)
        self._touched = {each.target for each in changes}
        files = {each.target.location for each in changes}
        edited = {each.target.location for each in changes if each.is_edited}
        kept = [each for each in self.sources if each.target.function or each.target.location in files]
        self.sources = sorted(kept, key=lambda source: source.target.location not in edited)

    def drop_files_without_functions(self) -> None:
        """They are not even imported, since a script or a settings file often cannot be."""
        text = self._triage.text
        self.sources = [
            each
            for each in self.sources
            if each.target.function or text(each.target.location).functions != []
        ]

    def _is_excluded(self, target: Target) -> bool:
        return any(glob.matches(target) for glob in self._excluded)

    def includes(self, target: Target) -> bool:
        is_changed = self._touched is None or not self._touched.isdisjoint((target, Target(target.location)))
        return is_changed and (target.location in self._exempt or not self._is_excluded(target))

    def settings_for(self, target: Target) -> Settings:
        values, common, baseline = self._per_path.values(target), self.settings, self._triage.baseline
        is_known = baseline is not None and baseline.expects_failure_of(target)
        return evolve(
            common,
            options=_with(common.options, values),
            budget=_with(common.budget, values),
            find_all=values.get("find_all", common.find_all) or is_known,
        )

    def excuses(self, result: CheckResult) -> bool:
        findings = self._triage.failures(result)
        return bool(findings) and all(finding.suppressed for finding in findings)


def _as_found(source: Source) -> Source:
    is_whole_file = source.target.function is None and os.path.isfile(source.target.location)
    return Source(source.target, named=False) if is_whole_file else source


def _with(bundle: _Bundle, values: Mapping[str, Any]) -> _Bundle:
    return evolve(bundle, **{name: values[name] for name in fields_dict(type(bundle)) if name in values})
