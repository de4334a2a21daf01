/* The model of leader.enf. Its `xr` and `xs` lines let Spin leave out most interleavings. */
chan link[N] = [N] of { byte };
byte leaders;

active [N] proctype Node() {
    chan from = link[_pid], to = link[(_pid + 1) % N];
    xr from;
    xs to;
    byte id = N - 1 - _pid, heard;
    to!id;
end:
    do
    :: from?heard;
       if
       :: atomic { heard > id -> to!heard; heard = 0 }
       :: d_step { heard < id -> heard = 0 }
       :: d_step { heard == id -> leaders++; assert(leaders == 1); heard = 0 }
       fi
    od
}
