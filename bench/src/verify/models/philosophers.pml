/* The model of philosophers.enf, with one statement for each of its edges. */
#define NEXT ((_pid + 1) % N)
#define FIRST (_pid < NEXT -> _pid : NEXT)
#define SECOND (_pid < NEXT -> NEXT : _pid)

bool taken[N];

active [N] proctype Philosopher() {
    do
    :: d_step { !taken[FIRST] -> taken[FIRST] = true };
       d_step { !taken[SECOND] -> taken[SECOND] = true };
       taken[FIRST] = false;
       taken[SECOND] = false
    od
}
