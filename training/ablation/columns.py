"""The report's table as text, for the page and the terminal alike."""

from typing import Any

from training.ablation.estimates import Estimate

# Each measure's heading and format.
COLUMNS = {
    "success_before": ("Warm start", ".0%"),
    "success": ("Success", ".0%"),
    "reward": ("Reward", ".1f"),
    "first_success": ("First success", ",.0f"),
    "area": ("Area", ".2f"),
    "steps_to_flat": ("To match flat", ",.0f"),
}


def entries(row: dict[str, Any]) -> list[tuple[str, str]]:
    """Each column's mean and its small print, for a row that has finished cells."""
    return [_entry(row[name], layout, len(row["cells"])) for name, (_, layout) in COLUMNS.items()]


def as_text(report: dict[str, Any]) -> str:
    paragraphs = []
    for table in report["tasks"]:
        lines = [["", *(heading for heading, _ in COLUMNS.values())]]
        for row in table["rows"]:
            if row["cells"]:
                texts = (f"{mean} ({small})" if small else mean for mean, small in entries(row))
                lines.append([row["label"], *texts])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        drawn = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        said = [f"{row['label']}: {row['sentence']}" for row in table["rows"] if row["sentence"]]
        paragraphs += [f"{table['title']}, voxel world", "\n".join(drawn)]
        paragraphs.append("\n".join(table["conclusions"] + said))
    return "\n\n".join(paragraphs)


def _entry(found: Estimate | None, layout: str, seeds: int) -> tuple[str, str]:
    if found is None:
        return "none", ""
    mean = f"{found['mean']:{layout}}"
    if found["seeds"] < seeds:
        return mean, f"{found['seeds']} of {seeds} seeds"
    return mean, "" if seeds == 1 else f"{found['low']:{layout}} to {found['high']:{layout}}"
