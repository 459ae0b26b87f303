"""Which parameters to draw."""

import re
from dataclasses import dataclass

import numpy as np

from .result import Array, Block, InputError


@dataclass(frozen=True)
class Parameter:
    block: Block
    index: int

    @property
    def label(self) -> str:
        name = self.block.name
        return name if self.block.count == 1 else f"{name}[{self.index}]"

    @property
    def samples(self) -> Array:
        """Replicates x samples."""
        return self.block.samples[:, :, self.index]


def parse_indices(text: str, block: Block) -> "list[int]":
    """Indices and slices as in Python, with commas between them."""
    entries = range(block.count)
    indices: list[int] = []
    try:
        for part in text.split(","):
            ends = [int(end) if end.strip() else None for end in part.split(":")]
            indices += entries[slice(*ends)] if ":" in part else [entries[int(part)]]
    except (IndexError, TypeError, ValueError):
        indices = []
    if not indices:
        raise InputError(
            f"{block.name}[{text}] selects nothing, expected indices from 0 to "
            f"{block.count - 1}, such as [0], [0,2] or [0:10]"
        )
    return indices


def select(blocks: "list[Block]", requests: "list[str]") -> "list[Parameter]":
    """Each request is NAME or NAME[INDICES]. With none, all parameters."""
    by_name = {block.name: block for block in blocks}
    chosen: list[Parameter] = []
    for request in requests or by_name:
        match = re.fullmatch(r"(.*)\[([^\[]*)\]", request)
        name, indices = (
            (request, ":") if request in by_name or not match else match.groups()
        )
        if name not in by_name:
            known = ", ".join(f'"{name}"' for name in by_name)
            raise InputError(f'there is no block "{name}", expected one of {known}')
        block = by_name[name]
        chosen += [Parameter(block, i) for i in parse_indices(indices, block)]
    return list(dict.fromkeys(chosen))


def by_block(parameters: "list[Parameter]") -> "list[list[Parameter]]":
    groups: dict[Block, list[Parameter]] = {}
    for parameter in parameters:
        groups.setdefault(parameter.block, []).append(parameter)
    return list(groups.values())


def spread_evenly(parameters: "list[Parameter]", most: int) -> "list[Parameter]":
    """Blocks get equal shares, and small ones pass on what they cannot use."""
    groups = sorted(by_block(parameters), key=len)
    kept: set[Parameter] = set()
    for done, group in enumerate(groups):
        share = min(len(group), -((len(kept) - most) // (len(groups) - done)))
        kept.update(
            group[(2 * k + 1) * len(group) // (2 * share)] for k in range(share)
        )
    return [parameter for parameter in parameters if parameter in kept]


def correlations(rows: "list[Array]") -> Array:
    """A row that never changes has 0."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.corrcoef(rows)))


def most_correlated(parameters: "list[Parameter]", most: int) -> "list[Parameter]":
    """The strongest pair, then whichever is most correlated with one of those kept."""
    spacing = (parameters[0].samples.size - 1) // 2048 + 1
    strength = np.abs(correlations([p.samples.flat[::spacing] for p in parameters]))
    np.fill_diagonal(strength, 0)
    kept = [int(strength.max(axis=1).argmax())]
    while len(kept) < most:
        pull = strength[kept].max(axis=0)
        pull[kept] = -1
        kept.append(int(pull.argmax()))
    return [parameters[k] for k in sorted(kept)]
