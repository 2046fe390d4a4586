#!/usr/bin/env python3
"""Measure Exine beside its peers in one run, and print a table: run.py DATA [--only PART ...].

DATA holds stained-small, stained-large, maize and cutouts; docs/benchmarks.md describes them. `bench/run` sets up
Python and calls this. It exits 1 if a target is missed.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
TILE_PX, MOST_GB = 518, 2
Json = dict[str, Any]


class Row(NamedTuple):
    measure: str
    exine: str
    peer: str
    target: str
    is_met: bool


@dataclass
class Mined:
    truth: Path
    out: Path
    seconds: float
    gigabytes: float


def script(name: str, *args: object) -> str:
    command = [sys.executable, str(HERE / name), *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{name} failed:\n{done.stderr}")
    return done.stdout


def report(name: str, *args: object) -> Json:
    """The JSON that a script prints last."""
    return dict(json.loads(script(name, *args).splitlines()[-1]))


def score(*runs: Mined) -> Json:
    return report("score.py", *(path for run in runs for path in (run.truth, run.out / "grains.csv")))


def accuracy(scores: Json) -> str:
    return f"P {scores['precision']:.3f}, R {scores['recall']:.3f}"


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.data: Path = args.data
        self.work: Path = args.work
        self.cutouts: Path = args.data / "cutouts" / args.cutouts
        self.mined: dict[str, Mined] = {}

    @cached_property
    def rates(self) -> Json:
        return report("baseline.py", "--rates")

    def compose(self, name: str, *options: object) -> Path:
        folder = self.work / "slides" / f"{name}-{self.args.cutouts}-{self.args.seed}"
        if not (folder / "boxes.tsv").exists():
            script("make_slide.py", self.cutouts, folder, "--seed", self.args.seed, *options)
        return folder

    def reference_slide(self, taxon: str) -> Path:
        return self.compose(taxon, "--taxon", taxon, "--mm", 2, 2, "--grains", 60)

    def mine(self, truth: Path, precision: str = "int8", frame: Path | None = None, like: Path | None = None) -> Mined:
        """Timed from the start of the process to its exit. The same job is run once."""
        name = "-".join(part.name for part in (truth, frame, like) if part) + f"-{precision}"
        if name not in self.mined:
            source = frame or next(path for path in (truth / "images", truth / "slide.tif") if path.exists())
            out, exemplar = self.work / "results" / name, (like or truth) / "exemplar.png"
            command = [self.args.exine, "mine", source, "--exemplar", exemplar, "--out", out, "--precision", precision]
            started = time.perf_counter()
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"exine failed on {source}")
            self.mined[name] = Mined(truth, out, time.perf_counter() - started, usage.ru_maxrss / 2**20)
        return self.mined[name]

    def baseline_bound(self, run: Mined, grains: int) -> float:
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

    def reference_runs(self, precision: str = "int8") -> list[Mined]:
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
        def runs(precision: str) -> dict[str, list[Mined]]:
            sets = {
                name: [self.mine(self.data / name, precision)] for name in ("stained-small", "stained-large", "maize")
            }
            return sets | {"2 x 2 mm slides": self.reference_runs(precision)}

        for (name, quick), exact in zip(runs("int8").items(), runs("fp32").values(), strict=True):
            int8, fp32 = score(*quick)["f1"], score(*exact)["f1"]
            gain = sum(run.seconds for run in exact) / sum(run.seconds for run in quick)
            text = f"F1 {int8:.4f}, {gain:.1f} times as fast"
            yield Row(f"int8, {name}", text, f"Exine in fp32: F1 {fp32:.4f}", "within 0.005", abs(int8 - fp32) <= 0.005)

    def large_slide(self, name: str, *options: object) -> tuple[Mined, Json, float, bool]:
        run = self.mine(self.compose(name, *options))
        ours = score(run)
        is_sound = ours["precision"] >= 0.99 and ours["recall"] >= 0.95 and run.gigabytes <= MOST_GB
        return run, ours, self.baseline_bound(run, ours["grains"]), is_sound

    def day(self) -> Iterator[Row]:
        yolo = report("yolo_peer.py")["slide_seconds"]
        for taxon in ("trema_micrantha", "pachira_aquatica"):
            run, ours, bound, is_sound = self.large_slide(f"day-{taxon}", "--taxon", taxon)
            times = bound / run.seconds
            text = f"{run.seconds:.0f} s, {times:.0f} times the Atlas method, {run.gigabytes:.2f} GB, {accuracy(ours)}"
            peer = f"Atlas method: {bound / 3600:.1f} h at the least; YOLO26-nano, network only: {yolo} s"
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


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__: part
    for part in (Bench.frame, Bench.frames, Bench.reference, Bench.debris, Bench.day, Bench.crowded, Bench.precision)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--full-baseline", action="store_true", help="run the Atlas method on the frames too (slow)")
    parser.add_argument("--cutouts", choices=("train", "test"), default="train", help="the grains to compose with")
    parser.add_argument("--seed", type=int, default=0, help="of the composed slides")
    parser.add_argument("--exine", type=Path, default=HERE.parent / "target/release/exine")
    parser.add_argument("--work", type=Path, default=HERE.parent / "target/bench", help="for slides and results, 4 GB")
    args = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    args.work.mkdir(parents=True, exist_ok=True)
    subprocess.run([args.exine, "fetch"], check=True, stdout=subprocess.DEVNULL)

    bench, missed = Bench(args), 0
    print("| Measure | Exine | Peer | Target | Met |\n|---|---|---|---|---|", flush=True)
    for row in (row for part in args.only for row in PARTS[part](bench)):
        print(f"| {' | '.join(row[:4])} | {'yes' if row.is_met else 'NO'} |", flush=True)
        missed += not row.is_met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
