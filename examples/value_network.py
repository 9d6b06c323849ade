"""Train a small network on rivers, solve a turn with it, and see what that loses."""

import numpy as np

import counterplay as cp

turn = cp.spot(
    board="Ks9h7d4c",
    pot=100,
    stack=200,
    ranges={"oop": "77,KQs,KJs,T8s,QJs,A9s", "ip": "99,AKs,KTs,JTs,65s,QQ"},
    turn={"bet": "60%"},
    river={"bet": "75%"},
)
oracle = cp.exact_leaf_values(turn, target="0.3%")
leaves = oracle.batch
held = leaves.ranges[0] > 0  # [2, 1326] the network needs only these hands
rng = np.random.default_rng(0)


def features(batch):
    """Both ranges, each scaled to a total of 1, and how deep the stacks are."""
    shares = batch.ranges / np.maximum(batch.ranges.sum(axis=2, keepdims=True), 1e-30)
    return np.column_stack([10 * shares[:, held], batch.stacks[:, 0] / batch.pot])


def scales(batch):
    """A counterfactual value grows with the pot, and with the weight of the other's range."""
    others = batch.ranges.sum(axis=2, keepdims=True)[:, ::-1]
    return (batch.pot[:, None, None] * others * held)[:, held]


def random_batch():
    """Hands of the same ranks have the same weight, as in real ranges."""
    _, classes = np.unique([hand[::2] for hand in cp.PublicState.hands], return_inverse=True)
    weights = rng.random((len(leaves.lines), 2, 169)) ** 3
    return leaves._replace(ranges=held * weights[:, :, classes])


batches = [random_batch() for _ in range(400)]
inputs = np.vstack([features(batch) for batch in batches])
wanted = np.vstack([oracle(batch)[:, held] / scales(batch) for batch in batches])

# One hidden layer, by gradient descent with momentum.
first = rng.normal(0, 0.2, (inputs.shape[1], 64))
second = np.zeros((64, wanted.shape[1]))
mean = wanted.mean(axis=0)
steps = [np.zeros_like(first), np.zeros_like(second)]
for _ in range(4000):
    hidden = np.maximum(inputs @ first, 0)
    error = (mean + hidden @ second - wanted) / len(inputs)
    slopes = inputs.T @ (error @ second.T * (hidden > 0)), hidden.T @ error
    for layer, step, slope in zip((first, second), steps, slopes, strict=True):
        step[:] = 0.95 * step - 0.03 * slope
        layer += step


def network(batch):
    values = np.zeros(batch.ranges.shape)
    values[:, held] = (mean + np.maximum(features(batch) @ first, 0) @ second) * scales(batch)
    return values


lost = cp.flop_gap(cp.solve(turn, leaf_values=network)).gap
print(f"The turn's strategy by the network loses {lost:.1f}% of the pot.")
