/* The model of window.enf, with one statement for each of its edges. W is at most 4. */
#define M (W + 1)
#define FRESH(v) d_step { open < W && nfull(data) -> held[(base + open) % M] = v; data!(base + open) % M, v; open++ }
#define AGAIN(k) d_step { k < open && nfull(data) -> data!(base + k) % M, held[(base + k) % M] }

chan data = [W] of { byte, bool };
chan acks = [W] of { byte };
bool held[M];

active proctype Sender() {
    byte base, open, ack;
    do
    :: FRESH(0)
    :: FRESH(1)
    :: AGAIN(0)
    :: AGAIN(1)
    :: AGAIN(2)
    :: AGAIN(3)
    :: d_step { acks?ack;
                if :: (ack + M - base) % M <= open -> open = open - (ack + M - base) % M; base = ack :: else fi;
                ack = 0 }
    od
}

active proctype Receiver() {
    byte want, got;
    bool v;
    do
    :: d_step { data?got, v;
                if :: got == want -> assert(v == held[want]); want = (want + 1) % M :: else fi;
                got = 0; v = 0 }
    :: acks!want
    od
}

active proctype Noise() {
    do
    :: data?_, _
    :: acks?_
    od
}
