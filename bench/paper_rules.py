#!/usr/bin/env python3
"""Try two rules of the Atlas paper that Exine leaves out: paper_rules.py SET_DIR [SET_DIR ...].

SET_DIR holds images/, boxes.tsv and exemplar.png. Frames are scaled to 3 tokens a grain, near Exine's own scale.

Queries: how well each kind of query ranks the tokens in the middle of a grain above those on no grain, as average
precision, after 4 and after 12 blocks.
Entropy: where the paper's entropy rule stops on the map of Exine's query, given true boxes in place of SAM. Its
patience of 10,000 steps is longer than most sets, so it is also tried at 100.
"""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from transformers import Dinov2Model

from baseline import AUGMENT, NORMALISE, PATCH, consensus
from score import rows

GRAIN_PX, VIEW_PX, VIEWS, DEPTHS = 3 * PATCH, 8 * PATCH, 16, (4, 12)
Query = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def tokens(vit: Dinov2Model, image: Image.Image) -> torch.Tensor:
    """By depth, row and column."""
    states = vit(NORMALISE(image)[None], output_hidden_states=True).hidden_states
    grids = torch.stack([vit.layernorm(states[depth])[0, 1:] for depth in DEPTHS])
    return grids.reshape(len(DEPTHS), image.height // PATCH, image.width // PATCH, -1)


def principal(view: torch.Tensor, away: torch.Tensor) -> torch.Tensor:
    grain = view[away < 0.65]
    mean = grain.mean(0)
    _, singular, axes = torch.linalg.svd(grain - mean, full_matrices=False)
    axes = axes[:10] * torch.sign(axes[:10] @ mean)[:, None]
    return F.normalize((singular[:10, None] ** 2 * axes).sum(0), dim=0)


def middle(view: torch.Tensor, away: torch.Tensor) -> torch.Tensor:
    """Exine's query: the middle, less the rim and the ground."""
    parts = (away < 0.3, (away > 0.375) & (away < 0.9), away > 0.9)
    centre, rim, ground = (F.normalize(view[part].mean(0), dim=0) for part in parts)
    return centre - (rim + ground) / 2


def views(vit: Dinov2Model, exemplar: Image.Image) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Each shifted and augmented view's tokens, and how many diameters each lies from the grain's centre."""
    exemplar, drawn = exemplar.resize((GRAIN_PX, GRAIN_PX)), []
    centres = (torch.arange(VIEW_PX // PATCH) + 0.5) * PATCH
    for x, y in torch.randint(VIEW_PX - GRAIN_PX, (VIEWS, 2)).tolist():
        canvas = Image.new("RGB", (VIEW_PX, VIEW_PX), exemplar.getpixel((0, 0)))
        canvas.paste(exemplar, (x, y))
        away = torch.hypot(centres[None] - x - GRAIN_PX / 2, centres[:, None] - y - GRAIN_PX / 2) / GRAIN_PX
        # The first two augmentations are flips, which would move the grain.
        for change in AUGMENT.transforms[2:]:
            canvas = change(canvas)
        drawn.append((tokens(vit, canvas), away))
    return drawn


def average_precision(scores: np.ndarray, is_true: np.ndarray) -> float:
    hits = is_true[np.argsort(-scores)]
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean())


def entropy_stop(p: np.ndarray, grain_at: np.ndarray, patience: int) -> dict[str, object]:
    """Walks the top tenth of the map, clearing a grain's tokens or flooring one that is on none."""
    p, floor = p / p.sum(), np.percentile(p / p.sum(), 0.5)
    history, top = [float(-(p * np.log(p)).sum())], np.sort(p)[-9:]
    least_fall = abs((top * np.log(top)).sum() + top.sum() * (math.log(1 - top.sum()) - history[0])) / 100
    found: set[int] = set()
    counter = last_grain = 0
    for token in np.argsort(-p)[: len(p) // 10]:
        grain = int(grain_at[token])
        if grain in found:
            continue
        if grain >= 0:
            found.add(grain)
            last_grain = len(history)
        old, new = (p[grain_at == grain], 0.0) if grain >= 0 else (p[[token]], -floor * math.log(floor))
        history.append(history[-1] + float((old * np.log(old)).sum()) + new)
        if len(history) > 100:
            counter = counter + 1 if history[-1] - history[-101] > -least_fall else max(0, counter - 2)
        if counter >= patience:
            break
    return {"fired": counter >= patience, "steps": len(history) - 1, "last_grain_at": last_grain, "grains": len(found)}


def main(vit: Dinov2Model, folder: Path) -> dict[str, object]:
    exemplar, boxes = Image.open(folder / "exemplar.png").convert("RGB"), rows(folder / "boxes.tsv")
    token_px = math.sqrt(exemplar.width * exemplar.height) / 3
    grids, grain_maps, middle_maps = [], [], []
    for file in sorted((folder / "images").iterdir()):
        image = Image.open(file).convert("RGB")
        across, down = (round(side / token_px) for side in image.size)
        grids.append(tokens(vit, image.resize((across * PATCH, down * PATCH))))
        y, x = (np.mgrid[:down, :across] + 0.5) * [[[image.height / down]], [[image.width / across]]]
        grain_maps.append(np.full((down, across), -1))
        middle_maps.append(np.zeros((down, across), bool))
        for index, box in ((index, box) for index, box in enumerate(boxes) if box["file"] == file.name):
            x0, y0, x1, y1 = (float(box[key]) for key in ("x0", "y0", "x1", "y1"))
            out = np.maximum(abs(2 * x - x0 - x1) / (x1 - x0), abs(2 * y - y0 - y1) / (y1 - y0))
            grain_maps[-1][out < 1] = index
            middle_maps[-1] |= out < 0.5
    grain_at, is_middle = (np.concatenate([m.ravel() for m in maps]) for maps in (grain_maps, middle_maps))
    counts, drawn = is_middle | (grain_at < 0), views(vit, exemplar)

    def consensus_map(query: Query, tap: int) -> np.ndarray:
        vectors = torch.stack([query(view[tap], away) for view, away in drawn])
        return np.concatenate([m.ravel() for m in consensus([grid[tap] for grid in grids], vectors)])

    result: dict[str, object] = {"set": folder.name, "grains": len(boxes)}
    for query in (principal, middle):
        for tap, depth in enumerate(DEPTHS):
            precision = average_precision(consensus_map(query, tap)[counts], is_middle[counts])
            result[f"{query.__name__}_ap_{depth}"] = round(precision, 3)
    best = consensus_map(middle, 0).astype(np.float64)
    return result | {f"entropy_{patience}": entropy_stop(best, grain_at, patience) for patience in (10_000, 100)}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    model = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
    with torch.inference_mode():
        for name in sys.argv[1:]:
            print(json.dumps(main(model, Path(name))), flush=True)
