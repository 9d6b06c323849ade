// Our first program for exact CFR with three seats on a turn or a river, which three_way.py races.
// peer BOARD POT STACK BETS TARGET exact|rough [FRESH] < ranges
// BETS are shares of the pot, like 0.5,1. A raise is all-in. Each line of `ranges` is a seat's `AsKs 1 QhQd 0.5 ...`.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <iostream>
#include <sstream>
#include <vector>
using namespace std;
constexpr int LANES = 16;  // terminals that are priced together
typedef float Vec __attribute__((vector_size(4 * LANES)));
typedef vector<float> Row;

int card(const char* text) { return 4 * string("23456789TJQKA").find(text[0]) + string("cdhs").find(text[1]); }

int strength(const vector<int>& cards) {
    int count[13] = {}, suits[4] = {}, all = 0;
    for (int c : cards) count[c / 4]++, suits[c % 4] |= 1 << c / 4, all |= 1 << c / 4;
    auto run = [](int ranks) { ranks = ranks << 1 | ranks >> 12; for (int top = 13; top > 3; top--) if ((ranks >> (top - 4) & 31) == 31) return top; return 0; };
    auto best = [](int ranks, int n) { while (__builtin_popcount(ranks) > n) ranks &= ranks - 1; return ranks; };
    int of[5] = {};
    for (int r = 0; r < 13; r++) of[count[r]] |= 1 << r;
    int flush = 0, trips = best(of[3], 1), pairs = best(of[2], 2);
    for (int s : suits) if (__builtin_popcount(s) > 4) flush = s;
    auto score = [](int kind, int first, int second) { return kind << 26 | first << 13 | second; };
    if (run(flush)) return score(8, run(flush), 0);
    if (of[4]) return score(7, of[4], best(all ^ of[4], 1));
    if (trips && (of[3] ^ trips | of[2])) return score(6, trips, best(of[3] ^ trips | of[2], 1));
    if (flush) return score(5, best(flush, 5), 0);
    if (run(all)) return score(4, run(all), 0);
    if (trips) return score(3, trips, best(all ^ trips, 2));
    int n = __builtin_popcount(pairs);
    return score(n, pairs, best(all ^ pairs, 5 - 2 * n));
}

struct Hand { int a, b; float weight; };
vector<Hand> hands[3];
vector<int> board;
vector<double> bets;
double pot, stack, fresh;
bool rough;

enum { END = -1, DEAL = -2 };
struct Node { int actor; array<double, 3> put; int in; vector<int> next; long cell; };
vector<Node> nodes;
long cells[2];  // on the turn, and on each river

int grow(int street, array<double, 3> put, int in, int waiting, int seat, double base) {
    int id = nodes.size();
    nodes.push_back({END, put, in, {}, 0});
    if (__builtin_popcount(in) == 1 || (!waiting && street == 1)) return id;
    double top = *max_element(put.begin(), put.end());
    vector<int> next;
    if (!waiting) {
        next = {grow(1, put, in, top < stack ? in : 0, 0, top)};
        nodes[id].actor = DEAL;
    } else {
        while (!(waiting >> seat & 1)) seat = (seat + 1) % 3;
        int me = 1 << seat;
        auto to = [&](double amount, int still) { auto after = put; after[seat] = amount; next.push_back(grow(street, after, in, still, (seat + 1) % 3, base)); };
        if (top > base) next.push_back(grow(street, put, in ^ me, waiting ^ me, (seat + 1) % 3, base));
        to(top, waiting ^ me);
        double last = top;
        if (top == base) for (double share : bets) { double amount = min(stack, top + round(share * (pot + put[0] + put[1] + put[2]))); if (amount > last) to(last = amount, in ^ me); }
        else if (top < stack) to(stack, in ^ me);
        nodes[id].actor = seat;
        nodes[id].cell = cells[street];
        cells[street] += next.size() * hands[seat].size();
    }
    nodes[id].next = next;
    return id;
}

struct Board { int card; vector<int> order[3], rank[3]; Row regrets, sums; };  // `order` has the live hands, weakest first
Board turn;
vector<Board> rivers;

// Two opponents' weights, by hand and summed by card. `pairs` weighs the ways to give both a hand beside the hero's.
struct Opponents {
    Vec hand[2][52][52], by_card[2][52], total[2], same_by_card[52], same, overlap;
    void add(int who, const Hand& h, Vec w) {
        Vec both = w * hand[1 - who][h.a][h.b];
        hand[who][h.a][h.b] += w, hand[who][h.b][h.a] += w;
        by_card[who][h.a] += w, by_card[who][h.b] += w, total[who] += w;
        same_by_card[h.a] += both, same_by_card[h.b] += both, same += both;
        overlap += w * (by_card[1 - who][h.a] + by_card[1 - who][h.b]);
    }
    Vec pairs(const Hand& h, bool roughly, const vector<int>& used) const {
        int a = h.a, b = h.b;
        Vec p = hand[0][a][b], q = hand[1][a][b], clash{};
        Vec left_p = total[0] - by_card[0][a] - by_card[0][b] + p, left_q = total[1] - by_card[1][a] - by_card[1][b] + q;
        if (roughly) {
            Vec spread = (2 * total[0] - by_card[0][a] - by_card[0][b]) * (2 * total[1] - by_card[1][a] - by_card[1][b]);
            clash = (overlap - by_card[0][a] * by_card[1][a] - by_card[0][b] * by_card[1][b]) * 4 * left_p * left_q / (spread > 1e-30f ? spread : 1e-30f);
        } else {
            for (int c : used) clash += (by_card[0][c] - hand[0][a][c] - hand[0][b][c]) * (by_card[1][c] - hand[1][a][c] - hand[1][b][c]);
            clash -= (by_card[0][a] - p) * (by_card[1][a] - q) + (by_card[0][b] - p) * (by_card[1][b] - q);
        }
        return left_p * left_q - clash + same - same_by_card[a] - same_by_card[b] + p * q;
    }
} opponents;
vector<int> used;  // the cards that any range holds

struct Job { const float* reach[2]; bool shows[2]; float pays; float* value; };
void price(const vector<Job>& jobs, const Board& on, int hero, bool showdown, bool roughly) {
    int seat[2] = {(hero + 1) % 3, (hero + 2) % 3};
    static Vec weight[2][1326], worth[1326];
    for (size_t first = 0; first < jobs.size(); first += LANES) {
        int count = min<size_t>(LANES, jobs.size() - first);
        const Job* batch = &jobs[first];
        for (int who : {0, 1}) for (auto& range : hands) for (auto& h : range) opponents.hand[who][h.a][h.b] = opponents.hand[who][h.b][h.a] = Vec{};
        memset(&opponents.by_card, 0, sizeof opponents - sizeof opponents.hand);
        for (int who : {0, 1}) {
            Vec shows{};
            for (int lane = 0; lane < count; lane++) shows[lane] = showdown && batch[lane].shows[who];
            for (int h : on.order[seat[who]]) {
                Vec w{};
                for (int lane = 0; lane < count; lane++) w[lane] = batch[lane].reach[who][h];
                opponents.add(who, hands[seat[who]][h], w - w * shows);  // a folded seat only blocks
                weight[who][h] = w * shows;
            }
        }
        auto& mine = on.order[hero];
        size_t at[2] = {};
        for (size_t begin = 0, end; begin < mine.size(); begin = end) {
            if (!showdown) { end = mine.size(); for (int h : mine) worth[h] = opponents.pairs(hands[hero][h], roughly, used); break; }
            int rank = on.rank[hero][mine[begin]];
            for (end = begin; end < mine.size() && on.rank[hero][mine[end]] == rank;) worth[mine[end++]] = Vec{};
            size_t tied[2];
            for (int who : {0, 1}) {
                auto &order = on.order[seat[who]], &ranks = on.rank[seat[who]];
                for (; at[who] < order.size() && ranks[order[at[who]]] < rank; at[who]++) opponents.add(who, hands[seat[who]][order[at[who]]], weight[who][order[at[who]]]);
                for (tied[who] = at[who]; tied[who] < order.size() && ranks[order[tied[who]]] == rank;) tied[who]++;
            }
            auto let_in = [&](float share) { for (int who : {0, 1}) for (size_t i = at[who]; i < tied[who]; i++) { int h = on.order[seat[who]][i]; opponents.add(who, hands[seat[who]][h], share * weight[who][h]); } };
            auto read = [&](float share) { for (size_t i = begin; i < end; i++) worth[mine[i]] += share * opponents.pairs(hands[hero][mine[i]], roughly, used); };
            const float gauss = 0.21132487f;  // the hero's share is the mean over t in [0, 1] with ties weighted by t
            if (tied[0] > at[0] && tied[1] > at[1]) let_in(gauss), read(0.5f), let_in(1 - 2 * gauss), read(0.5f), let_in(gauss);
            else let_in(0.5f), read(1), let_in(0.5f);
            at[0] = tied[0], at[1] = tied[1];
        }
        for (int lane = 0; lane < count; lane++) for (int h : mine) batch[lane].value[h] += batch[lane].pays * worth[h][lane];
    }
}

enum Mode { LEARN, FOLLOW, RESPOND };
struct Pass {
    int hero; Mode mode; float positive, average;
    vector<Job> totals, showdowns;
    vector<int> deals;
    static inline vector<array<const float*, 3>> reach;
    static inline vector<Row> own_reach, value, sigma;

    void strategy(const Node& node, const Row& table, Row& out) {
        int n = hands[node.actor].size(), count = node.next.size();
        const float* weights = &table[node.cell];
        float total[1326] = {};
        out.resize(n * count);
        for (int a = 0; a < count; a++) for (int h = 0; h < n; h++) total[h] += out[a * n + h] = max(weights[a * n + h], 1e-20f);
        for (int a = 0; a < count; a++) for (int h = 0; h < n; h++) out[a * n + h] /= total[h];
    }
    void down(int id, Board& on) {
        const Node& node = nodes[id];
        value[id].assign(hands[hero].size(), 0);
        if (node.actor == END || !(node.in >> hero & 1)) {  // what the others do after the hero folds is nothing to the hero
            int j = (hero + 1) % 3, k = (hero + 2) % 3;
            float all = pot + node.put[0] + node.put[1] + node.put[2];
            Job job{{reach[id][j], reach[id][k]}, {bool(node.in >> j & 1), bool(node.in >> k & 1)}, float(all * (node.in == 1 << hero) - node.put[hero]), value[id].data()};
            if (job.pays) totals.push_back(job);
            job.pays = all;
            if (node.in >> hero & 1 && node.in != 1 << hero) showdowns.push_back(job);
            return;
        }
        if (node.actor == DEAL) return deals.push_back(id);
        int n = hands[node.actor].size();
        strategy(node, mode == LEARN ? on.regrets : on.sums, sigma[id]);
        for (size_t a = 0; a < node.next.size(); a++) {
            int child = node.next[a];
            Row& row = own_reach[child];
            row.resize(n);
            for (int h = 0; h < n; h++) row[h] = reach[id][node.actor][h] * sigma[id][a * n + h];
            if (mode == LEARN && node.actor == hero) for (int h = 0; h < n; h++) { float& sum = on.sums[node.cell + a * n + h]; sum = average * sum + row[h]; }
            reach[child] = reach[id], reach[child][node.actor] = row.data();
            down(child, on);
        }
    }
    void up(int id, Board& on) {
        const Node& node = nodes[id];
        if (node.actor < 0 || !(node.in >> hero & 1)) return;
        int n = hands[hero].size(), count = node.next.size();
        Row& v = value[id];
        for (int a = 0; a < count; a++) {
            up(node.next[a], on);
            const float* below = value[node.next[a]].data();
            if (node.actor != hero) for (int h = 0; h < n; h++) v[h] += below[h];
            else if (mode == RESPOND) for (int h = 0; h < n; h++) v[h] = a ? max(v[h], below[h]) : below[h];
            else for (int h = 0; h < n; h++) v[h] += sigma[id][a * n + h] * below[h];
        }
        if (node.actor != hero || mode != LEARN) return;
        for (int a = 0; a < count; a++) for (int h = 0; h < n; h++) { float& r = on.regrets[node.cell + a * n + h]; r += value[node.next[a]][h] - v[h]; r *= r > 0 ? positive : 0.3f; }
        if (!fresh) return;
        strategy(node, on.regrets, sigma[id]);
        for (int h = 0; h < n; h++) v[h] *= 1 - fresh;
        for (int a = 0; a < count; a++) for (int h = 0; h < n; h++) v[h] += float(fresh) * sigma[id][a * n + h] * value[node.next[a]][h];
    }
    void settle(Board& on) {
        price(totals, on, hero, false, rough && mode == LEARN), price(showdowns, on, hero, true, rough && mode == LEARN);
        totals.clear(), showdowns.clear();
    }
    double run() {
        static Row start[3];
        reach.resize(nodes.size()), own_reach.resize(nodes.size()), value.resize(nodes.size()), sigma.resize(nodes.size());
        for (int s : {0, 1, 2}) { start[s].clear(); for (auto& h : hands[s]) start[s].push_back(h.weight); reach[0][s] = start[s].data(); }
        Board& first = board.size() == 5 ? rivers[0] : turn;
        down(0, first), settle(first);
        if (board.size() == 4) for (Board& river : rivers) {
            for (int id : deals) reach[id + 1] = reach[id], down(id + 1, river);
            settle(river);
            for (int id : deals) { up(id + 1, river); for (int h : river.order[hero]) value[id][h] += value[id + 1][h] / 42; }
        }
        up(0, first);
        Row ways(hands[hero].size());
        price({{{reach[0][(hero + 1) % 3], reach[0][(hero + 2) % 3]}, {}, 1, ways.data()}}, first, hero, false, false);
        double won = 0, all = 0;
        for (size_t h = 0; h < ways.size(); h++) won += start[hero][h] * value[0][h], all += start[hero][h] * ways[h];
        return won / all;
    }
};

Board make_board(int river, long size) {
    Board made{river};
    made.regrets.resize(size), made.sums.resize(size);
    for (int s : {0, 1, 2}) {
        for (auto& h : hands[s]) {
            auto cards = board;
            cards.insert(cards.end(), {h.a, h.b});
            if (river >= 0) cards.push_back(river);
            if (h.a != river && h.b != river) made.order[s].push_back(made.rank[s].size());
            made.rank[s].push_back(h.a == river || h.b == river ? 0 : strength(cards));
        }
        stable_sort(made.order[s].begin(), made.order[s].end(), [&](int x, int y) { return made.rank[s][x] < made.rank[s][y]; });
    }
    return made;
}

int main(int argc, char** argv) {
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // no denormals
    for (char* text = argv[1]; *text; text += 2) board.push_back(card(text));
    pot = atof(argv[2]), stack = atof(argv[3]), rough = !strcmp(argv[6], "rough"), fresh = argc > 7 ? atof(argv[7]) : 0;
    for (char* size = strtok(argv[4], ","); size; size = strtok(nullptr, ",")) bets.push_back(atof(size));
    auto on_board = [](int c) { return count(board.begin(), board.end(), c) > 0; };
    for (auto& range : hands) {
        string line, name;
        getline(cin, line);
        istringstream words(line);
        for (float weight; words >> name >> weight;) { Hand h{card(&name[0]), card(&name[2]), weight}; if (!on_board(h.a) && !on_board(h.b)) range.push_back(h), used.insert(used.end(), {h.a, h.b}); }
    }
    sort(used.begin(), used.end()), used.erase(unique(used.begin(), used.end()), used.end());
    grow(board.size() - 4, {}, 7, 7, 0, 0);
    if (board.size() == 5) rivers.push_back(make_board(-1, cells[1]));
    else { turn = make_board(-1, cells[0]); for (int c = 0; c < 52; c++) if (!on_board(c)) rivers.push_back(make_board(c, cells[1])); }
    printf("hands %zu %zu %zu, nodes %zu, tables %.1f MB\n", hands[0].size(), hands[1].size(), hands[2].size(), nodes.size(), 8e-6 * (cells[0] + rivers.size() * cells[1]));
    double solving = 0;
    for (int t = 0, due = 0; t <= 1000; t++) {
        clock_t began = clock();
        float power = pow(t, 1.5);
        if (t) for (int hero : {0, 1, 2}) Pass{hero, LEARN, power / (power + 1), powf((t - 1.f) / t, 4.3f)}.run();
        solving += double(clock() - began) / CLOCKS_PER_SEC;
        if (t < due) continue;
        due = max(t + 20, t + t / 4);
        double value[3], gain[3];
        for (int hero : {0, 1, 2}) value[hero] = Pass{hero, FOLLOW}.run(), gain[hero] = Pass{hero, RESPOND}.run() - value[hero];
        double share = 100 * (gain[0] + gain[1] + gain[2]) / 3 / pot;
        printf("%4d iterations %7.3f s  exploitability %.4f%%  values %.4f %.4f %.4f  gains %.4f %.4f %.4f\n", t, solving, share, value[0], value[1], value[2], gain[0], gain[1], gain[2]);
        if (share < atof(argv[5])) break;
    }
}
