/* The model of filter.enf, with one statement for each of its edges. */
#define BELOW(k) (k >= GLANCE || other + k >= N || other + k == _pid || level[other + k] < at)

byte level[N], victim[N], inside;

active [N] proctype P() {
    byte at = 1, other;
    do
    :: d_step { at < N -> level[_pid] = at };
       victim[at] = _pid;
       do
       :: d_step { other < N && (victim[at] != _pid || BELOW(0) && BELOW(1) && BELOW(2)) ->
                   other = (other + GLANCE < N -> other + GLANCE : N) }
       :: d_step { other == N -> other = 0; at++ }; break
       od
    :: d_step { at == N -> inside++; assert(inside == 1) };
       d_step { inside--; level[_pid] = 0; at = 1 }
    od
}
