"""The benchmark of `exine mine`."""

import json
import math
import statistics
from collections.abc import Iterator
from functools import cached_property

from harness import MOST_GB, Bench, Json, Row, Run, accuracy, report, score

TILE_PX = 518


class Mining(Bench):
    @cached_property
    def rates(self) -> Json:
        return report("baseline.py", "--rates")

    def baseline_bound(self, run: Run, grains: int) -> float:
        """The least that the paper's method can take: every tile once, and SAM once for each grain."""
        frame = json.loads((run.out / "summary.json").read_text())["input"]["frames"][0]
        tiles = math.floor(frame["width"] * frame["height"] / TILE_PX**2)
        return float(tiles * self.rates["tile_seconds"] + grains * self.rates["candidate_seconds"])

    def frame(self) -> Iterator[Row]:
        folder = self.data / "stained-small"
        frames = sorted((folder / "images").iterdir())
        times = [self.mine(folder, frame=frame).seconds for frame in frames[::3]]
        ours = f"{statistics.median(times):.1f} s, slowest of {len(times)} {max(times):.1f} s"
        yield Row("One 640 px frame", ours, "", "6 s", max(times) <= 6)

    def frames(self) -> Iterator[Row]:
        for name in ("stained-small", "stained-large", "maize"):
            run, peer = self.mine(self.data / name), ""
            if self.args.full_baseline:
                table = self.work / f"baseline-{name}.csv"
                seconds = report("baseline.py", run.truth / "images", run.truth / "exemplar.png", table)["seconds"]
                theirs = report("score.py", run.truth, table)
                peer = f"Atlas method: {accuracy(theirs)}, AP {theirs['ap']:.3f}, {seconds:.0f} s"
            ours = score(run)
            text = f"{accuracy(ours)}, AP {ours['ap']:.3f}, {run.seconds:.1f} s"
            if name == "maize":
                yield Row(name, text, peer, "AP 0.55", ours["ap"] >= 0.55)
            else:
                yield Row(name, text, peer, "P 0.99, R 0.97", ours["precision"] >= 0.99 and ours["recall"] >= 0.97)

    def reference_runs(self, precision: str = "int8") -> list[Run]:
        return [self.mine(self.reference_slide(taxon.name), precision) for taxon in sorted(self.cutouts.iterdir())]

    def reference(self) -> Iterator[Row]:
        runs = self.reference_runs()
        pooled, least = score(*runs), min(score(run)["recall"] for run in runs)
        is_met = pooled["precision"] >= 0.99 and pooled["recall"] >= 0.95 and least >= 0.8
        text = f"{accuracy(pooled)}, least R {least:.3f}, {statistics.mean(run.seconds for run in runs):.1f} s each"
        yield Row(f"{len(runs)} slides of 2 x 2 mm", text, "", "P 0.99, R 0.95, least R 0.80", is_met)

    def debris(self) -> Iterator[Row]:
        slide = self.compose("debris", "--mm", 3, 3, "--grains", 0)
        runs = [self.mine(slide, like=self.reference_slide(taxon.name)) for taxon in sorted(self.cutouts.iterdir())]
        found = sum(len((run.out / "grains.csv").read_text().splitlines()) - 1 for run in runs)
        yield Row(f"3 x 3 mm of debris, {len(runs)} exemplars", f"{found} grains", "", "none", found == 0)

    def precision(self) -> Iterator[Row]:
        def runs(precision: str) -> dict[str, list[Run]]:
            sets = {
                name: [self.mine(self.data / name, precision)] for name in ("stained-small", "stained-large", "maize")
            }
            return sets | {"2 x 2 mm slides": self.reference_runs(precision)}

        for (name, quick), exact in zip(runs("int8").items(), runs("fp32").values(), strict=True):
            int8, fp32 = score(*quick)["f1"], score(*exact)["f1"]
            gain = sum(run.seconds for run in exact) / sum(run.seconds for run in quick)
            text = f"F1 {int8:.4f}, {gain:.1f} times as fast"
            yield Row(f"int8, {name}", text, f"Exine in fp32: F1 {fp32:.4f}", "within 0.005", abs(int8 - fp32) <= 0.005)

    def large_slide(self, name: str, *options: object) -> tuple[Run, Json, float, bool]:
        run = self.mine(self.compose(name, *options))
        ours = score(run)
        is_sound = ours["precision"] >= 0.99 and ours["recall"] >= 0.95 and run.gigabytes <= MOST_GB
        return run, ours, self.baseline_bound(run, ours["grains"]), is_sound

    def day(self) -> Iterator[Row]:
        for taxon in ("trema_micrantha", "pachira_aquatica"):
            run, ours, bound, is_sound = self.large_slide(f"day-{taxon}", "--taxon", taxon)
            times = bound / run.seconds
            text = f"{run.seconds:.0f} s, {times:.0f} times the Atlas method, {run.gigabytes:.2f} GB, {accuracy(ours)}"
            peer = (
                f"Atlas method: {bound / 3600:.1f} h at the least; YOLO26-nano, network only: {self.yolo_seconds:.0f} s"
            )
            yield Row(f"48 x 14 mm, {taxon}", text, peer, "200 times, 2 GB, P 0.99, R 0.95", is_sound and times >= 200)

    def crowded(self) -> Iterator[Row]:
        run, ours, bound, is_sound = self.large_slide(
            "crowded", "--taxon", "symplocos_nitens", "--mm", 10, 10, "--grains", 200
        )
        rate = ours["true"] / run.seconds
        text = f"{rate:.0f} grains/s, {run.gigabytes:.2f} GB, {accuracy(ours)}"
        peer = f"Atlas method: {ours['grains'] / bound:.2f} grains/s at the most"
        yield Row(
            "10 x 10 mm, 200 grains/mm²", text, peer, "40 grains/s, 2 GB, P 0.99, R 0.95", is_sound and rate >= 40
        )
