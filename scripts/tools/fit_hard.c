/* Practice holes for scripts/dev fit-hard, which compiles this file and sets the network's sizes.
 *
 * Fitting takes millions of holes, so this repeats in C what p2pgolf/bots does in Python, under
 * the same names. tests/bots/test_fitting.py holds the two to the same values. Nothing here
 * takes part in a real game.
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { JOKER = 0, TWO = 2, KING = 13, RANKS = 14, DOWN = 14, LANES = 16, NONE = -1 };
enum { SEATS = 6, PLACES = 6, CARDS = 108, TURN_LIMIT = 50 };
enum { NORMAL_PATIENCE = 12, HARD_PATIENCE = 24 };
enum { /* bits, in the order of FITTED_RULES in evaluation.py */
    FINAL_TURN = 1, TWO_DECKS = 2, JOKERS = 4, TWOS_PLUS = 8, FLIP_ON_DISCARD = 16,
    KEEP_NEGATIVE_PAIRS = 32, FOUR_OF_A_KIND = 64, OUT_PENALTY = 128,
};
enum { /* where each block of inputs begins, as in evaluation.py */
    CLASSES = 13, PAIR = 91, GRID_DOWN = PAIR + 1, GRID_FIGURES = GRID_DOWN + 5,
    GRID = GRID_FIGURES + 6,
    OWN = 0, NEXT = OWN + GRID, TOP = NEXT + GRID, TURNED = TOP + CLASSES, MOVE = TURNED + CLASSES,
    REPLY = MOVE + 7, RULES = REPLY + 8,
    RIVALS = RULES + 8, OUT = RIVALS + 5, OTHERS_DOWN = OUT + 2, TABLE = OTHERS_DOWN + 5,
    END = TABLE + 9,
};
_Static_assert(END == INPUTS, "evaluation.py lays out other inputs");

#define WASTE 4.5f
#define WILD 100.f /* noise so large that any move may be tried, even a wasteful one */
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define EACH_LANE(i) _Pragma("omp simd") EACH(i, LANES)
#define PARTNER(grid, place) (grid)[((place) + 3) % PLACES]

typedef float Row[LANES]; /* a value for each rank, padded for the vector unit */
typedef int Grid[PLACES];

/* What the mover sees. Its own grid is first, then the others in the order of play. */
typedef struct {
    int seats, rules, turns, out;
    int restocked; /* or about to be */
    Grid grids[SEATS];
    Row hidden, stock; /* counts */
    int to_win, lead;  /* whether it plays a last hole to win, and its lead over every rival */
} View;

typedef struct {
    float first[INPUTS][WIDE], first_bias[WIDE];
    float second[WIDE][NARROW], second_bias[NARROW];
    float last[NARROW], last_bias;
} NeuralNetwork;

static uint64_t state;

static double uniform(void) { /* SplitMix64, strictly between 0 and 1 */
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (((z ^ z >> 31) >> 12) + 0.5) / (1ULL << 52);
}

static void shuffle(int *cards, int n) {
    EACH(i, n) {
        int j = uniform() * (i + 1), card = cards[i];
        cards[i] = cards[j], cards[j] = card;
    }
}

/* Scoring and odds: odds.py */

/* Lanes past the ranks stay 0, so a face-down card has no points and no chance. */
static Row points, face_up[RANKS], pairing;

static void set_rules(int rules) {
    EACH(r, RANKS) points[r] = r == KING ? 0 : r < 10 ? r : 10;
    points[JOKER] = -2, points[TWO] = rules & TWOS_PLUS ? 2 : -2;
    EACH(r, RANKS) {
        EACH(s, RANKS) face_up[r][s] = points[r] + points[s];
        face_up[r][r] = rules & KEEP_NEGATIVE_PAIRS ? fminf(2 * points[r], 0) : 0;
        pairing[r] = face_up[r][r] - 2 * points[r];
    }
}

static float average(const Row chances, const Row values) {
    float sum = 0;
    EACH(r, LANES) sum += chances[r] * values[r];
    return sum;
}

static float total(const Row counts) {
    float sum = 0;
    EACH(r, LANES) sum += counts[r];
    return sum;
}

static int count_down(const Grid grid) {
    int n = 0;
    EACH(p, PLACES) n += grid[p] == DOWN;
    return n;
}

static float grid_points(const Row *column, const Grid grid, int rules) {
    float sum = 0;
    int paired = 0, bonus = 0;
    EACH(c, 3) {
        sum += column[grid[c]][grid[c + 3]];
        if (grid[c] != grid[c + 3] || grid[c] == DOWN) continue;
        if (rules & FOUR_OF_A_KIND && paired >> grid[c] & 1) bonus = -10;
        paired |= 1 << grid[c];
    }
    return sum + bonus;
}

typedef struct {
    Row hidden, stock, column[RANKS + 1];
    float mean;
} Odds;

static void count_cards(const View *view, Odds *odds) {
    float hidden = fmaxf(total(view->hidden), 1), stock = total(view->stock);
    Row twins;
    EACH(r, LANES) {
        odds->hidden[r] = view->hidden[r] / hidden, odds->stock[r] = view->stock[r] / stock;
        twins[r] = (view->hidden[r] - 1) / fmaxf(hidden - 1, 1) * pairing[r];
    }
    odds->mean = average(odds->hidden, points);
    memcpy(odds->column, face_up, sizeof face_up);
    EACH(r, LANES) odds->column[DOWN][r] = points[r] + odds->mean + odds->hidden[r] * pairing[r];
    EACH(r, RANKS) odds->column[r][DOWN] = odds->column[DOWN][r];
    odds->column[DOWN][DOWN] = 2 * odds->mean + average(odds->hidden, twins);
}

static View after_drawing(View view, int rank) {
    if (total(view.stock) > 1) {
        view.stock[rank]--;
        if (!view.restocked) view.hidden[rank]--;
    }
    return view;
}

/* What the network is told: evaluation.py */

typedef struct {
    int n, at[40];
    float value[40];
} Inputs;

static void put(Inputs *inputs, int at, float value) {
    inputs->at[inputs->n] = at, inputs->value[inputs->n++] = value;
}

static void put_all(Inputs *inputs, int at, int n, const float *values) {
    EACH(i, n) put(inputs, at + i, values[i]);
}

static int class_of(int rank) {
    return rank == DOWN ? 12 : points[rank] < 0 ? 0 : points[rank] + 1;
}

typedef struct {
    Row best, turning, pile_gain, turning_pile_gain;
    int down;
    float expected, gain, turning_gain;
} GridForecast;

static void appraise(const Odds *odds, const Grid grid, int rules, GridForecast *it) {
    it->down = count_down(grid);
    Row best = {0}, turning;
    EACH_LANE(r) turning[r] = it->down ? -100 : 0;
    EACH(p, PLACES) {
        const float *column = odds->column[PARTNER(grid, p)];
        float now = column[grid[p]], if_down = grid[p] == DOWN ? now : -200;
        EACH_LANE(r) best[r] = fmaxf(best[r], now - column[r]);
        EACH_LANE(r) turning[r] = fmaxf(turning[r], if_down - column[r]);
    }
    memcpy(it->best, best, sizeof best), memcpy(it->turning, turning, sizeof turning);
    it->expected = grid_points(odds->column, grid, rules);
    it->gain = average(odds->stock, it->best);
    it->turning_gain = average(odds->stock, it->turning);
    EACH_LANE(r) {
        it->pile_gain[r] = fmaxf(best[r] - it->gain, 0);
        it->turning_pile_gain[r] = fmaxf(turning[r] - it->turning_gain, 0);
    }
}

static float of_rank(const Odds *odds, const Row values, int rank) {
    return rank == DOWN ? average(odds->hidden, values) : values[rank];
}

static void put_grid(Inputs *inputs, int at, const Odds *odds, const Grid grid,
                     const GridForecast *it) {
    float unpaired = 0;
    EACH(c, 3) {
        int a = class_of(grid[c]), b = class_of(grid[c + 3]), high = a > b ? a : b;
        int paired = grid[c] == grid[c + 3] && grid[c] != DOWN;
        put(inputs, at + (paired ? PAIR : high * (high + 1) / 2 + a + b - high), 1);
        for (int p = c; p < PLACES && !paired; p += 3)
            unpaired += odds->stock[grid[p]] * points[grid[p]];
    }
    put(inputs, at + GRID_DOWN + it->down, 1);
    Row squares, welcome;
    EACH_LANE(r) squares[r] = it->best[r] * it->best[r], welcome[r] = fmaxf(it->turning[r], 0);
    put_all(inputs, at + GRID_FIGURES, 6, (float[]){
        it->expected / 10, it->gain / 4, average(odds->stock, squares) / 40,
        it->turning_gain / 4, average(odds->stock, welcome) / 2, unpaired,
    });
}

static float wants_from(const GridForecast *by, const Grid grid) {
    float sum = 0;
    EACH(p, PLACES)
        if (grid[p] != DOWN && grid[p] != PARTNER(grid, p))
            sum += fmaxf(points[grid[p]], 0) * by->best[grid[p]];
    return sum / 100;
}

/* How the next seat is likely to answer: Reply in evaluation.py */

typedef struct {
    int goes_out, thrown[LANES];
    Row saving, turning; /* by the rank that it holds */
    Row takes, saves, turns, saves_turning, throws[RANKS + 1]; /* by the rank left on the pile */
} Reply;

static void add_throw(const Odds *odds, const Reply *reply, int rank, float chance, Row throws) {
    if (reply->thrown[rank] != DOWN) throws[reply->thrown[rank]] += chance;
    else if (!reply->goes_out) EACH_LANE(r) throws[r] += chance * odds->hidden[r];
}

static void foresee(const Odds *odds, const Grid grid, Reply *it) {
    float mean = roundf(odds->mean * 1024) / 1024;
    it->goes_out = count_down(grid) == 1;
    EACH_LANE(r) it->saving[r] = 0, it->thrown[r] = r;
    EACH(p, PLACES) {
        int old = grid[p], beside = PARTNER(grid, p);
        const float *column = beside == DOWN ? points : face_up[beside];
        float now = old != DOWN ? column[old] : mean + points[beside];
        EACH_LANE(r) {
            it->thrown[r] = now - column[r] > it->saving[r] ? old : it->thrown[r];
            it->saving[r] = fmaxf(it->saving[r], now - column[r]);
        }
    }
    Row both, throws = {0};
    EACH_LANE(r) it->turning[r] = it->thrown[r] == DOWN, both[r] = it->saving[r] * it->turning[r];
    float saves = average(odds->stock, it->saving), turns = average(odds->stock, it->turning);
    float saves_turning = average(odds->stock, both);
    EACH(r, RANKS) add_throw(odds, it, r, odds->stock[r], throws);
    EACH_LANE(r) {
        int takes = it->saving[r] >= saves;
        it->takes[r] = takes, it->saves[r] = takes ? it->saving[r] : saves;
        it->turns[r] = takes ? it->turning[r] : turns;
        it->saves_turning[r] = takes ? both[r] : saves_turning;
    }
    Row mixed = {0};
    EACH(top, RANKS) {
        EACH_LANE(r) it->throws[top][r] = (1 - it->takes[top]) * throws[r];
        if (it->takes[top]) add_throw(odds, it, top, 1, it->throws[top]);
        EACH_LANE(r) mixed[r] += odds->hidden[top] * it->throws[top][r];
    }
    memcpy(it->throws[DOWN], mixed, sizeof mixed);
    float *rows[] = {it->takes, it->saves, it->turns, it->saves_turning};
    EACH(i, 4) rows[i][DOWN] = average(odds->hidden, rows[i]);
}

/* Fitting spends its time here and in weigh_margin's second layer, so both keep their sums in vectors. */
typedef float Vector __attribute__((vector_size(sizeof(Row)), aligned(4), may_alias));
#define VECTORS(floats) ((Vector *)(floats))

static void add_rows(const NeuralNetwork *network, const Inputs *inputs, const float *start,
                     float *out) {
    Vector sums[WIDE / LANES];
    EACH(j, WIDE / LANES) sums[j] = VECTORS(start)[j];
    EACH(i, inputs->n)
        EACH(j, WIDE / LANES)
            sums[j] += inputs->value[i] * VECTORS(network->first[inputs->at[i]])[j];
    EACH(j, WIDE / LANES) VECTORS(out)[j] = sums[j];
}

typedef struct {
    const NeuralNetwork *network;
    View view;
    Odds odds;
    GridForecast rivals[SEATS - 1], next;
    Reply reply;
    float rivals_mean, rivals_lowest, sums[WIDE];
    Inputs inputs;
} Evaluator;

static void look(const NeuralNetwork *network, const View *view, Evaluator *it) {
    it->network = network, it->view = *view, it->inputs.n = 0;
    count_cards(view, &it->odds);
    const Odds *odds = &it->odds;
    Inputs *inputs = &it->inputs;
    int rivals = view->seats - 1;
    GridForecast *each = it->rivals, *threat = each;
    float gain = 0;
    it->rivals_mean = 0, it->rivals_lowest = 100;
    EACH(i, rivals) {
        GridForecast *rival = each + i;
        appraise(odds, view->grids[i + 1], view->rules, rival);
        it->rivals_mean += rival->expected / rivals, gain += rival->gain / rivals;
        it->rivals_lowest = fminf(it->rivals_lowest, rival->expected);
        if (i) put(inputs, OTHERS_DOWN + rival->down, 1);
        if (100 * rival->down + rival->expected < 100 * threat->down + threat->expected)
            threat = rival;
    }
    it->next = each[0];
    put_grid(inputs, NEXT, odds, view->grids[1], &it->next);
    EACH(bit, 8) if (view->rules >> bit & 1) put(inputs, RULES + bit, 1);
    put(inputs, RIVALS + rivals - 1, 1);
    if (view->out != NONE) put(inputs, OUT + (view->out == 1), 1);
    put_all(inputs, TABLE, 9, (float[]){
        it->rivals_mean / 10, gain / 4, threat->down / 2.f, threat->expected / 10,
        threat->turning_gain / 4, odds->mean - 5, (average(odds->stock, points) - 5) / 2,
        fminf(view->turns, 16) / 8, fminf(total(view->stock), 40) / 20,
    });
    foresee(odds, view->grids[1], &it->reply);
    add_rows(network, inputs, network->first_bias, it->sums);
}

/* A way to end the turn: `card` goes to `place`, or to the pile while `turned` is turned up. */
typedef struct {
    int card, place, turned, settled;
    float lead, value;
    GridForecast own;
    Inputs inputs;
} Option;

static void weigh_margin(const Evaluator *evaluator, int card, int place, int turned, Option *it) {
    const View *view = &evaluator->view;
    Grid grid;
    memcpy(grid, view->grids[0], sizeof grid);
    int top = card;
    if (place != NONE) top = grid[place], grid[place] = card;
    GridForecast own;
    appraise(&evaluator->odds, grid, view->rules, &own);
    own.down -= turned != NONE;
    it->card = card, it->place = place, it->turned = turned, it->inputs.n = 0;
    it->own = own;
    it->value = it->lead = evaluator->rivals_mean - own.expected;
    /* The bot counts the penalty of a hole that ends; here the network has to guess it. */
    int ends = view->rules & FINAL_TURN ? view->out == 1 : !own.down;
    if ((it->settled = ends && !(view->rules & OUT_PENALTY))) return;

    put_grid(&it->inputs, OWN, &evaluator->odds, grid, &own);
    put(&it->inputs, TOP + class_of(top), 1);
    if (turned != NONE) put(&it->inputs, TURNED + class_of(PARTNER(grid, turned)), 1);
    float clear = evaluator->rivals_lowest - own.expected;
    put_all(&it->inputs, MOVE, 7, (float[]){
        it->lead / 10, clear / 10, clear / (3 + fabsf(clear)),
        of_rank(&evaluator->odds, evaluator->next.pile_gain, top) / 4,
        of_rank(&evaluator->odds, evaluator->next.turning_pile_gain, top) / 4,
        wants_from(&evaluator->next, grid), wants_from(&own, view->grids[view->seats - 1]),
    });
    const Reply *reply = &evaluator->reply;
    float out = reply->goes_out * reply->turns[top], duel = view->seats == 2;
    put_all(&it->inputs, REPLY, 8, (float[]){
        reply->takes[top], reply->saves[top] / 4, reply->turns[top], 2 * out, out * it->lead / 5,
        reply->goes_out * reply->saves_turning[top] / 2,
        duel * average(reply->throws[top], own.pile_gain),
        duel * average(reply->throws[top], own.turning_pile_gain),
    });

    const NeuralNetwork *network = evaluator->network;
    float wide[WIDE];
    Vector parts[4][NARROW / LANES] = {0};
    add_rows(network, &it->inputs, evaluator->sums, wide);
    EACH(i, WIDE) wide[i] = fmaxf(wide[i], 0);
    for (int i = 0; i < WIDE; i += 4)
        EACH(k, 4) EACH(j, NARROW / LANES)
            parts[k][j] += wide[i + k] * VECTORS(network->second[i + k])[j];
    float narrow[NARROW], last = network->last_bias;
    EACH(j, NARROW / LANES)
        VECTORS(narrow)[j] = parts[0][j] + parts[1][j] + parts[2][j] + parts[3][j];
    EACH(j, NARROW) last += fmaxf(narrow[j] + network->second_bias[j], 0) * network->last[j];
    it->value += last;
}

/* The chance that a grid scores `least` or more, as Odds.distribution has it. */
static float chance_of_at_least(const Odds *odds, const Grid grid, int least) {
    enum { LOWEST = -4, SPAN = 25 }; /* of a column's points */
    float sums[3 * SPAN] = {1}, chance = 0;
    EACH(c, 3) {
        float column[SPAN] = {0}, before[3 * SPAN];
        int top = grid[c], bottom = grid[c + 3];
        EACH(a, RANKS) if (top == DOWN || top == a) EACH(b, RANKS) if (bottom == DOWN || bottom == b)
            column[(int)face_up[a][b] - LOWEST] +=
                (top == DOWN ? odds->hidden[a] : 1) * (bottom == DOWN ? odds->hidden[b] : 1);
        memcpy(before, sums, sizeof sums), memset(sums, 0, sizeof sums);
        EACH(i, SPAN) if (column[i]) EACH(j, 2 * SPAN) sums[i + j] += column[i] * before[j];
    }
    EACH(i, 3 * SPAN) chance += (i + 3 * LOWEST >= least) * sums[i];
    return chance;
}

/* The chance of winning the game, on its last hole and under the printed rules: WinEvaluator */
static float win_chance(const Evaluator *evaluator, const Option *option) {
    const View *view = &evaluator->view;
    float counted = 1, odds_against = 0;
    EACH(i, view->seats - 1) {
        const GridForecast *rival = evaluator->rivals + i;
        float mean = view->lead + 0.5f + option->value;
        mean += (rival->expected - evaluator->rivals_mean) * 0.6f;
        float variance = 31 + 16 * option->own.down + 12 * rival->down;
        odds_against += expf(fminf(-mean / (sqrtf(3 * variance) / M_PI), 50));
        int least = option->own.expected - view->lead;
        if (option->settled)
            counted *= chance_of_at_least(&evaluator->odds, view->grids[i + 1], least);
    }
    return (option->settled ? counted : 1 / (1 + odds_against)) + 1e-5f * option->value;
}

static void weigh(const Evaluator *evaluator, int card, int place, int turned, Option *it) {
    weigh_margin(evaluator, card, place, turned, it);
    if (evaluator->view.to_win) it->value = win_chance(evaluator, it);
}

/* The players: search.py and players.py, but for the finer points of `normal` under house rules */

static float gumbel(float noise) { return noise ? -noise * log(-log(uniform())) : 0; }

static void best_option(const Evaluator *evaluator, int card, int drawn, float noise,
                        Option *best) {
    const View *view = &evaluator->view;
    int hurried = view->turns >= HARD_PATIENCE;
    float top = -1e9;
    /* The six places, then the six cards that a discard might turn up, then a plain discard. */
    EACH(i, drawn ? 2 * PLACES + 1 : PLACES) {
        int place = i < PLACES ? i : NONE, turned = i / PLACES == 1 ? i - PLACES : NONE;
        int shows = i < 2 * PLACES && view->grids[0][i % PLACES] == DOWN;
        if (turned != NONE && !(shows && view->rules & FLIP_ON_DISCARD)) continue;
        if (hurried && !shows) continue;
        if (shows && i % PLACES >= 3 && PARTNER(view->grids[0], i) == DOWN) continue; /* a twin */
        if (place != NONE && !shows && noise < WILD) {
            const float *column = evaluator->odds.column[PARTNER(view->grids[0], place)];
            if (column[card] - column[view->grids[0][place]] > WASTE) continue;
        }
        Option option;
        weigh(evaluator, card, place, turned, &option);
        float liking = option.value + gumbel(noise);
        if (liking > top) top = liking, *best = option;
    }
}

static float draw_value(const Evaluator *evaluator) {
    float sum = 0;
    EACH(rank, RANKS) {
        if (!evaluator->odds.stock[rank]) continue;
        View view = after_drawing(evaluator->view, rank);
        Evaluator then;
        Option option;
        look(evaluator->network, &view, &then);
        best_option(&then, rank, 1, 0, &option);
        sum += evaluator->odds.stock[rank] * option.value;
    }
    return sum;
}

/* For the test: the value of taking `card` to each place, then of a draw. */
void values(const NeuralNetwork *network, const View *view, int card, float *out) {
    Evaluator evaluator;
    Option option;
    set_rules(view->rules);
    look(network, view, &evaluator);
    EACH(p, PLACES) weigh(&evaluator, card, p, NONE, &option), out[p] = option.value;
    out[PLACES] = draw_value(&evaluator);
}

static float best_saving(const View *view, const Odds *odds, int card, int *place) {
    const int *grid = view->grids[0];
    float best = -100;
    EACH(p, PLACES) {
        if (view->turns >= NORMAL_PATIENCE && grid[p] != DOWN) continue;
        const float *column = odds->column[PARTNER(grid, p)];
        float saving = column[grid[p]] - column[card];
        if (saving > best) best = saving, *place = p;
    }
    return best;
}

/* A hole */

typedef struct {
    int seats, rules, out, restocked, stock_size, pile_size, turns[SEATS];
    int to_win, lead; /* the seats that play to win, as bits, and their lead */
    int stock[CARDS], pile[CARDS];
    Grid cards[SEATS], grids[SEATS];
    Row drawn, shown; /* this turn's luck: 1 for the rank that came, less each rank's chance */
} Hole;

static void deal(Hole *hole, int seats, int rules) {
    *hole = (Hole){.seats = seats, .rules = rules, .out = NONE};
    EACH(r, RANKS)
        EACH(i, (r != JOKER ? 4 : rules & JOKERS ? 2 : 0) * (rules & TWO_DECKS ? 2 : 1))
            hole->stock[hole->stock_size++] = r;
    shuffle(hole->stock, hole->stock_size);
    EACH(s, seats) {
        int second = uniform() < 0.9 ? 1 : 3; /* both openings, so that both are understood */
        EACH(p, PLACES) {
            hole->cards[s][p] = hole->stock[--hole->stock_size];
            hole->grids[s][p] = p == 0 || p == second ? hole->cards[s][p] : DOWN;
        }
    }
    hole->pile[hole->pile_size++] = hole->stock[--hole->stock_size];
}

static View view_of(const Hole *hole, int seat) {
    int n = hole->seats, out = hole->out == NONE ? NONE : (hole->out - seat + n) % n;
    View view = {n, hole->rules, hole->turns[seat], out, hole->restocked || !hole->stock_size};
    view.to_win = hole->to_win >> seat & 1, view.lead = hole->lead;
    EACH(s, n) {
        memcpy(view.grids[s], hole->grids[(seat + s) % n], sizeof(Grid));
        EACH(p, PLACES) view.hidden[hole->cards[s][p]] += hole->grids[s][p] == DOWN;
    }
    EACH(i, hole->stock_size) view.hidden[hole->stock[i]] += !hole->restocked;
    if (!hole->stock_size) EACH(i, hole->pile_size - 1) view.stock[hole->pile[i]]++;
    else if (hole->restocked) EACH(i, hole->stock_size) view.stock[hole->stock[i]]++;
    else memcpy(view.stock, view.hidden, sizeof(Row));
    return view;
}

static void note_luck(Row luck, const Row counts, int rank) {
    float cards = total(counts);
    EACH_LANE(r) luck[r] = (r == rank) - counts[r] / cards;
}

static int draw(Hole *hole, const View *view) {
    if (!hole->stock_size) {
        hole->stock_size = hole->pile_size - 1, hole->restocked = 1;
        memcpy(hole->stock, hole->pile, sizeof hole->pile);
        shuffle(hole->stock, hole->stock_size);
        hole->pile[0] = hole->pile[hole->pile_size - 1], hole->pile_size = 1;
    }
    note_luck(hole->drawn, view->stock, hole->stock[--hole->stock_size]);
    return hole->stock[hole->stock_size];
}

static void end_turn(Hole *hole, int seat, int card, int place, int turned) {
    int *cards = hole->cards[seat], *grid = hole->grids[seat];
    if (place != NONE && grid[place] == DOWN)
        note_luck(hole->shown, view_of(hole, seat).hidden, cards[place]);
    hole->pile[hole->pile_size++] = place == NONE ? card : cards[place];
    if (place != NONE) grid[place] = cards[place] = card;
    if (turned != NONE) grid[turned] = cards[turned];
    hole->turns[seat]++;
    if (hole->out == NONE && !count_down(grid)) hole->out = seat;
}

static void normal_turn(Hole *hole, int seat) {
    View view = view_of(hole, seat);
    Odds odds;
    count_cards(&view, &odds);
    int place = NONE, turned = NONE, card = hole->pile[hole->pile_size - 1];
    float least = view.turns >= NORMAL_PATIENCE ? -100 : 0, drawing = 0;
    EACH(r, RANKS) drawing += odds.stock[r] * fmaxf(best_saving(&view, &odds, r, &place), least);
    if (best_saving(&view, &odds, card, &place) >= drawing) {
        hole->pile_size--;
    } else {
        card = draw(hole, &view);
        view = after_drawing(view, card);
        count_cards(&view, &odds);
        if (best_saving(&view, &odds, card, &place) <= least) place = NONE;
        if (place == NONE && view.rules & FLIP_ON_DISCARD && count_down(view.grids[0]) > 1)
            EACH(p, PLACES) if (turned == NONE && view.grids[0][p] == DOWN) turned = p;
    }
    end_turn(hole, seat, card, place, turned);
}

/* One turn of a network: what the turn was worth as it began, and the option that it chose. */
typedef struct {
    int seat, row;
    float before, lead, value;
} Lesson;

/* What each rank would mean to a learner, if the next seat drew it or threw it out face down. */
typedef struct {
    Row drawn[LUCKS], shown[LUCKS];
} Stakes;

static void set_stakes(const Evaluator *evaluator, const GridForecast *own, Stakes *it) {
    const Reply *reply = &evaluator->reply;
    const float *pile_gains[] = {own->pile_gain, own->turning_pile_gain};
    memset(it, 0, sizeof *it);
    EACH(r, RANKS) {
        it->drawn[0][r] = reply->saving[r] / 2, it->drawn[1][r] = 2 * reply->turning[r];
        it->drawn[2][r] = reply->saving[r] * reply->turning[r] / 2;
        if (evaluator->view.seats == 2) EACH(i, 2) {
            it->shown[3 + i][r] = !reply->goes_out * pile_gains[i][r] / 2;
            if (!reply->goes_out || !reply->turning[r])
                it->drawn[3 + i][r] =
                    of_rank(&evaluator->odds, pile_gains[i], reply->thrown[r]) / 2;
        }
    }
}

/* A row for fitting. Each luck averages 0, so the part of the target that it explains is noise. */
typedef struct {
    float inputs[INPUTS], luck[LUCKS], target;
} Example;

static Lesson hard_turn(const NeuralNetwork *network, Hole *hole, int seat, float noise,
                        Example *example, Stakes *stakes) {
    View view = view_of(hole, seat);
    Evaluator evaluator;
    Option option;
    look(network, &view, &evaluator);
    int card = hole->pile[hole->pile_size - 1];
    best_option(&evaluator, card, 0, 0, &option);
    float taking = option.value, drawing = draw_value(&evaluator);
    int drawn = drawing + gumbel(noise) > taking + gumbel(noise);
    if (drawn) {
        card = draw(hole, &view);
        view = after_drawing(view, card);
        look(network, &view, &evaluator);
    } else {
        hole->pile_size--;
    }
    float daring = noise ? uniform() : 1;
    noise = daring < 0.01 ? WILD : daring < 0.04 ? 10 * noise : noise;
    best_option(&evaluator, card, drawn, noise, &option);
    end_turn(hole, seat, card, option.place, option.turned);
    *example = (Example){0};
    float *row = example->inputs;
    EACH(i, evaluator.inputs.n) row[evaluator.inputs.at[i]] += evaluator.inputs.value[i];
    EACH(i, option.inputs.n) row[option.inputs.at[i]] += option.inputs.value[i];
    /* The last two lucks are of the card that we threw out unseen; set_stakes has the others. */
    example->luck[LUCKS - 2] = average(hole->shown, evaluator.reply.saves) / 2;
    example->luck[LUCKS - 1] = 2 * average(hole->shown, evaluator.reply.turns);
    set_stakes(&evaluator, &option.own, stakes);
    float before = fmaxf(taking, drawing);
    return (Lesson){seat, option.settled ? NONE : 0, before, option.lead, option.value};
}

/* The chance that the seat that went out is undercut, from some ways that the cards might lie. */
static float chance_undercut(const Hole *hole, const View *view) {
    enum { TRIES = 16 };
    int unseen[CARDS], count = 0, undercut = 0;
    EACH(r, RANKS) EACH(i, view->hidden[r]) unseen[count++] = r;
    EACH(attempt, TRIES) {
        shuffle(unseen, count);
        float lowest = 100;
        int used = 0;
        EACH(s, hole->seats) {
            Grid grid;
            EACH(p, PLACES)
                grid[p] = hole->grids[s][p] == DOWN ? unseen[used++] : hole->grids[s][p];
            lowest = fminf(lowest, grid_points(face_up, grid, hole->rules));
        }
        undercut += lowest < grid_points(face_up, hole->grids[hole->out], hole->rules);
    }
    return (float)undercut / TRIES;
}

/* Each seat's expected margin, before the last cards are turned over. */
static void margins_of(const Hole *hole, float *margins) {
    View view = view_of(hole, 0);
    Odds odds;
    count_cards(&view, &odds);
    float scores[SEATS], sum = 0;
    int n = hole->seats;
    EACH(s, n) scores[s] = grid_points(odds.column, hole->grids[s], hole->rules);
    if (hole->rules & OUT_PENALTY && hole->out != NONE)
        scores[hole->out] += 10 * chance_undercut(hole, &view);
    EACH(s, n) sum += scores[s];
    EACH(s, n) margins[s] = (sum - scores[s]) / (n - 1) - scores[s];
}

enum { NORMAL, RIVAL }; /* who plays the seats that do not learn */

void set_seed(uint64_t seed) { state = seed; }

/* Plays a hole. The seats whose bits are in `learners` play by `network`, and the rest as `others`
 * says. Writes an example for each turn that `network` had a say in, and returns their number. */
int practise(const NeuralNetwork *network, const NeuralNetwork *rival, int seats, int rules,
             int learners, int others, float noise, float trace, Example *examples,
             float *margins) {
    Hole hole;
    Lesson lessons[SEATS * TURN_LIMIT];
    Stakes stakes, own_stakes;
    Example *answered = NULL; /* the turn before, if it made one */
    int turns = 0, written = 0;
    set_rules(rules);
    deal(&hole, seats, rules);
    for (int seat = 0; hole.turns[seat] < TURN_LIMIT; seat = (seat + 1) % seats) {
        if (hole.out != NONE && (hole.out == seat || !(rules & FINAL_TURN))) break;
        EACH_LANE(r) hole.drawn[r] = hole.shown[r] = 0;
        Example *made = NULL;
        if (learners >> seat & 1) {
            Lesson lesson = hard_turn(network, &hole, seat, noise, examples + written, &own_stakes);
            if (lesson.row != NONE) made = examples + (lesson.row = written++);
            lessons[turns++] = lesson;
        } else if (others == RIVAL) {
            Example unused;
            lessons[turns] = hard_turn(rival, &hole, seat, 0, &unused, &own_stakes);
            lessons[turns++].row = NONE;
        } else {
            normal_turn(&hole, seat);
        }
        /* A network's draw is taken out of the target below, so only a greedy one is noted here. */
        if (learners >> seat & 1 || others == RIVAL) EACH_LANE(r) hole.drawn[r] = 0;
        if (answered) EACH(i, LUCKS)
            answered->luck[i] +=
                average(hole.drawn, stakes.drawn[i]) + average(hole.shown, stakes.shown[i]);
        if ((answered = made)) stakes = own_stakes;
    }
    margins_of(&hole, margins);
    /* TD(lambda), with the luck of the networks' draws and their trial moves taken out. */
    float outcome[SEATS];
    memcpy(outcome, margins, seats * sizeof *margins);
    while (turns--) {
        Lesson *it = lessons + turns;
        if (it->row != NONE) examples[it->row].target = outcome[it->seat] - it->lead;
        float surprise = it->row == NONE ? 0 : outcome[it->seat] - it->value;
        EACH(s, seats) outcome[s] += (it->value - it->before) / (seats - 1);
        outcome[it->seat] = it->before + trace * surprise;
    }
    return written;
}

/* Plays a last hole in which every seat plays for the margin, except that `seat` plays to win if
 * `to_win` is set. Returns the lowest of the others' scores for the hole, less that seat's. */
int last_hole(const NeuralNetwork *network, int seats, int seat, int to_win, int lead) {
    Hole hole;
    Example example;
    Stakes stakes;
    set_rules(0);
    deal(&hole, seats, 0);
    hole.to_win = to_win << seat, hole.lead = lead;
    for (int s = 0; hole.out == NONE && hole.turns[s] < TURN_LIMIT; s = (s + 1) % seats)
        hard_turn(network, &hole, s, 0, &example, &stakes);
    float lowest = 100;
    EACH(s, seats) if (s != seat) lowest = fminf(lowest, grid_points(face_up, hole.cards[s], 0));
    return lowest - grid_points(face_up, hole.cards[seat], 0);
}
