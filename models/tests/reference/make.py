"""Write PyTorch's outputs for the drawn pictures that `tests/reference.rs` also draws.

Run `python models/tests/reference/make.py`, with torch, transformers and safetensors installed.
Large outputs are sampled at a fixed stride, to keep the files small.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from transformers import Dinov2Model, Sam2Model

HERE = Path(__file__).parent
CANVAS = 1024
SAMPLES = 2048

# Width, height and depth.
DINO_CASES = [(42, 42, 4), (84, 84, 8), (112, 70, 12), (224, 224, 12), (518, 518, 4)]

# Side, window, window origin, and points as x, y and SAM's label.
SamCase = tuple[int, int, tuple[int, int], list[tuple[int, int, int]]]
SAM_CASES: dict[str, SamCase] = {
    "whole": (1024, 64, (0, 0), [(544, 288, 1)]),
    "mosaic": (448, 4, (12, 8), [(200, 136, 2), (248, 184, 3), (224, 160, 1)]),
    "padded": (160, 7, (3, 1), [(96, 96, 1), (64, 64, 0)]),
}


def picture(width: int, height: int) -> Tensor:
    """Draw a textured disc in each 64 px square, in whole numbers so that Rust can match it."""
    y, x = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    radius = 14 + (x // 64 * 3 + y // 64 * 5) % 11
    distance_squared = (x % 64 - 32) ** 2 + (y % 64 - 32) ** 2
    texture = (x * x * 7 + y * y * 13 + x * y * 3) % 23
    shade = torch.where(distance_squared > (radius - 3) ** 2, 0, 50) + 2 * texture
    disc = torch.stack([120 + shade, 40 + shade, 100 + shade])
    ground = torch.stack([225 + texture // 4, 220 + texture // 4, 205 + texture // 4])
    pixels = torch.where(distance_squared <= radius**2, disc, ground) / 255
    mean = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
    deviation = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
    return ((pixels - mean) / deviation).unsqueeze(0)


def sampled(values: Tensor) -> Tensor:
    """Keep about SAMPLES values. An odd stride does not fall into step with rows of even length."""
    return values.flatten()[:: values.numel() // SAMPLES | 1].clone()


def dino_outputs() -> dict[str, Tensor]:
    model = Dinov2Model.from_pretrained("facebook/dinov2-small")
    outputs = {}
    for width, height, depth in DINO_CASES:
        states = model(picture(width, height), output_hidden_states=True).hidden_states
        tokens = model.layernorm(states[depth])[0]
        outputs[f"{width}x{height}-{depth}.cls"] = tokens[0].clone()
        outputs[f"{width}x{height}-{depth}.patches"] = sampled(tokens[1:])
    return outputs


def sam_features(model: Sam2Model, side: int) -> list[Tensor]:
    """Encode the top-left corner of the canvas: features at 4, 8 and 16 px."""
    backbone = model.vision_encoder.backbone
    positions = backbone._get_pos_embed((CANVAS // 4, CANVAS // 4))[:, : side // 4, : side // 4]
    stream = backbone.patch_embed(picture(side, side)) + positions
    stages = []
    for index, block in enumerate(backbone.blocks):
        stream = block(stream)
        if index in backbone.stage_ends:
            stages.append(stream)
    (_, coarse, medium, fine), _ = model.vision_encoder.neck(stages)
    coarse = coarse + model.no_memory_embedding.view(1, -1, 1, 1)
    return [model.mask_decoder.conv_s0(fine), model.mask_decoder.conv_s1(medium), coarse]


def sam_masks(model: Sam2Model, case: SamCase) -> list[tuple[Tensor, Tensor]]:
    """Give logits and IoUs, for the single-mask output and then the multimask output."""
    side, window, (left, top), prompt = case
    points = torch.tensor(prompt)[None, None]
    coordinates, labels = points[..., :2].float(), points[..., 2]
    if side == CANVAS:
        # At full size the reference is the library's own forward pass, with nothing rearranged.
        embeddings = model.get_image_embeddings(picture(side, side))
        answers = [
            model(image_embeddings=embeddings, input_points=coordinates, input_labels=labels, multimask_output=multi)
            for multi in (False, True)
        ]
        return [(answer.pred_masks, answer.iou_scores) for answer in answers]

    def crop(grid: Tensor, scale: int = 1) -> Tensor:
        return grid[..., top * scale : (top + window) * scale, left * scale : (left + window) * scale]

    fine, medium, coarse = sam_features(model, side)
    sparse, dense = model.prompt_encoder(coordinates, labels, None, None)
    positions = crop(model.get_image_wide_positional_embeddings())
    details = [crop(fine, 4), crop(medium, 2)]
    return [
        model.mask_decoder(crop(coarse), positions, sparse, crop(dense), multi, details)[:2] for multi in (False, True)
    ]


def sam_outputs(size: str) -> dict[str, Tensor]:
    model = Sam2Model.from_pretrained(f"facebook/sam2.1-hiera-{size}")
    # Otherwise an unstable single mask is swapped for one of the other three.
    model.mask_decoder.dynamic_multimask_via_stability = False
    outputs = {}
    for name, case in SAM_CASES.items():
        answers = sam_masks(model, case)
        outputs[f"{name}.logits"] = sampled(torch.cat([logits.flatten() for logits, _ in answers]))
        outputs[f"{name}.iou"] = torch.cat([iou.flatten() for _, iou in answers])
    return outputs


def main() -> None:
    with torch.no_grad():
        save_file(dino_outputs(), HERE / "dino.safetensors")
        for size in ("tiny", "small", "base-plus", "large"):
            save_file(sam_outputs(size), HERE / f"sam-{size}.safetensors")


if __name__ == "__main__":
    main()
