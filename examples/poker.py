"""A poker player's job: paste ranges, solve a turn, lock a node, and read one hand's value."""

import counterplay as cp

ranges = {
    "oop": "99-55, AJs-A8s, KQs-KTs, QJs, JTs, T8s:0.5, KQo",
    "ip": "TT+, 77, AQs+, A5s-A4s, KJs+, QTs+, 98s, AKo",
}
spot = cp.spot("Ks9h7d4c", 100, 300, ranges, turn={"bet": "50%"}, river={"bet": "75%"})

solved = cp.solve(spot, target="0.1%")
print("At equilibrium:", cp.browse(solved)["JhTh"])

# Suppose that ip, facing a bet, folds every hand with less than 60% equity.
facing = cp.browse(solved, "b50")
timid = {
    f"{name} b50": {"f" if hand.equity < 0.6 else "c": 1} for name, hand in facing.hands.items()
}
exploited = cp.solve(spot, target="0.1%", lock={1: timid})
print("Against that:", cp.browse(exploited)["JhTh"])
