"""Times PyTorch on one thread, on the shapes of BenchmarkLayer and BenchmarkEdges in internal/kernel."""

import timeit
from collections.abc import Callable

import torch
from measure import print_row

ROWS, SOURCES = 256, 5000


def seconds(run: Callable[[], object]) -> float:
    calls, total = timeit.Timer(run).autorange()
    return total / calls


def time_product(rows: int, inputs: int, outputs: int) -> None:
    x, weight, bias = torch.randn(rows, inputs), torch.randn(inputs, outputs), torch.randn(outputs)
    y = torch.empty(rows, outputs)
    rate = 2 * rows * inputs * outputs / seconds(lambda: torch.addmm(bias, x, weight, out=y)) / 1e9
    print_row(f"Product, {rows} x {inputs} x {outputs}", f"{rate:.1f} GFLOP/s")


def time_edges(width: int) -> None:
    degrees = torch.randint(1, 201, (ROWS,))
    starts = torch.cat([torch.zeros(1, dtype=torch.long), degrees.cumsum(0)])
    index = torch.cat([torch.randperm(SOURCES)[:degree].sort().values for degree in degrees.tolist()])
    own, sources, weights = torch.randn(ROWS, width), torch.randn(SOURCES, width), torch.randn(len(index))
    pattern = torch.sparse_csr_tensor(starts, index, weights, (ROWS, SOURCES))
    dots = seconds(lambda: torch.sparse.sampled_addmm(pattern, own, sources.t()))
    embedding_bag = torch.nn.functional.embedding_bag
    sums = seconds(lambda: embedding_bag(index, sources, starts[:-1], mode="sum", per_sample_weights=weights))
    print_row(f"Edge dots, width {width}", f"{1e9 * dots / len(index):.1f} ns an edge")
    print_row(f"Edge sum, width {width}", f"{1e9 * sums / len(index):.1f} ns an edge")


def main() -> None:
    torch.set_num_threads(1)
    print_row("Kernel", "PyTorch", header=True)
    time_product(256, 32, 32)
    time_product(256, 1536, 512)
    time_edges(32)
    time_edges(112)
    root = torch.randn(64, 13, 13)
    precision = root @ root.mT + torch.eye(13)
    print_row("Inverse, 13 x 13", f"{1e9 * seconds(precision.inverse) / len(precision):.0f} ns")


if __name__ == "__main__":
    main()
