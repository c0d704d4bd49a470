"""Result files with known numbers, for the commands that read them."""
from pathlib import Path

DATA = Path(__file__).resolve().parent / "data"
COLUMNS = ("module,variant,options,pattern,buffers,window,ranks,bytes,time_us,time_low_us,"
           "time_high_us,p99_us,mb_per_s,msg_per_s,samples,repeats,status").split(",")
SIZES = [2**power for power in range(0, 23, 2)]


def curve(sizes=SIZES, slowdown=lambda size: 1, spread=0.01, **cells):
    """The rows of a link with 1 us of latency and 10 GB/s."""
    rows = []
    for size in sizes:
        time = (1 + size / 1e4) * slowdown(size)
        row = dict(module="mpi", variant="send", pattern="pingpong", buffers="bounce", ranks=2,
                   bytes=size, time_us=time, mb_per_s=size / time, msg_per_s=1e6 / time,
                   samples=9, repeats=100, status="ok")
        if spread is not None:
            row.update(time_low_us=time * (1 - spread), time_high_us=time * (1 + spread))
        rows.append({**row, **cells})
    return rows


def write_result(path, rows, **notes):
    notes = {"format": "pipesweep-result 1", "rows": len(rows), "status": "complete", **notes}
    lines = [f"# {key}: {value}" for key, value in notes.items()] + [",".join(COLUMNS)]
    for row in rows:
        cells = (row.get(column, "") for column in COLUMNS)
        lines.append(",".join(f"{cell:.6g}" if isinstance(cell, float) else str(cell)
                              for cell in cells))
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")
