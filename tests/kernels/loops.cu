// Loops of each kind.
InOut<Vertex, int> visits, nested;
Out<Vertex, int> running;
Param<int> iterations = 7, goal = 5;
Param<bool> extra;
Macro<int> before, after, turns, inner_turns, extras;
Macro<double, 2> halves = 1;
TempMacro<int> total;

ONCE { before += 1; }

REPEAT(iterations);
ONCE {
    turns = context.iteration() + 1;
    halves[1] = halves[0];
    halves[0] /= 2;
}
FOR_EACH(V, v) { visits[v] += context.iteration(); }
UNTIL(turns >= goal && halves[0] < 1);

REPEAT(3);
REPEAT(100);
FOR_EACH(V, v) { nested[v] += 1; }
ONCE { inner_turns += 1; }
UNTIL(context.iteration() == 1);
SCAN(
    Inclusive, Plus, V, [&](Vertex v) { return nested[v]; },
    [&](Vertex v, int sum) { running[v] = sum; });
UNTIL(false);

if (extra) REPEAT(2);
ONCE { extras += 1; }
UNTIL(false);

ONCE { total = 1, after = after + total; }
