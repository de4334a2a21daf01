using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

// Times generated C# beside dictionaries. `bench/src/languages/mod.rs` describes the work.
static class Program
{
    const int Rows = 20000, Few = 1000, Many = 1000000;
    static readonly string[] Users = Enumerable.Range(0, Few).Select(user => "user-" + user).ToArray();

    // A round takes the rows from its argument on, and counts those that pass.
    static void Race(string name, params Func<long, int>[] rounds)
    {
        double[] best = { 1e9, 1e9 };
        var passed = new int[rounds.Length];
        var began = Stopwatch.StartNew();
        for (long first = 0; began.ElapsedMilliseconds < 300; first += Rows)
        {
            for (int place = 0; place < rounds.Length; place++)
            {
                var watch = Stopwatch.StartNew();
                passed[place] = rounds[place](first);
                best[place] = Math.Min(best[place], watch.Elapsed.TotalMilliseconds * 1e6 / Rows);
            }
            if (passed.First() != passed.Last())
            {
                throw new InvalidOperationException(name);
            }
        }
        Console.WriteLine(FormattableString.Invariant($"{name} {best[0]} {best[1]}"));
    }

    static long Now(long row) => row * 1000 + row * 7919 % 997;

    static string User(long row) => Users[row * 7919 % Few];

    static Func<long, int> Limit(long window)
    {
        Dictionary<string, long[]> limits = Users.ToDictionary(user => user, user => new long[11]);
        return first =>
        {
            int passed = 0;
            for (long row = first; row < first + Rows; row++)
            {
                long[] frees = limits[User(row)];
                if (frees[frees[10]] <= Now(row))
                {
                    frees[frees[10]] = Now(row) + window;
                    frees[10] = (frees[10] + 1) % 10;
                    passed++;
                }
            }
            return passed;
        };
    }

    static void Main()
    {
        byte[] signals = System.IO.File.ReadAllBytes("rows");
        Race("row", first =>
        {
            var formula = new Costs.Formula(0);
            for (int row = 0; row < Rows; row++)
            {
                formula.Tick((signals[row] & 1) != 0, (signals[row] & 2) != 0, (signals[row] & 4) != 0, (signals[row] & 8) != 0, row * 1000000000L);
            }
            return 0;
        });
        var files = new Costs.Files();
        var counts = new Dictionary<uint, int[]>();
        Race("churn", first =>
        {
            for (long row = first; row < first + Rows; row += 2)
            {
                files.Open((uint) row);
                files.Close((uint) row);
            }
            return 0;
        }, first =>
        {
            for (long row = first; row < first + Rows; row += 2)
            {
                counts[(uint) row] = new int[1];
                counts.Remove((uint) row);
            }
            return 0;
        });
        for (uint file = 0; file < Few; file++)
        {
            files.Open(file);
            counts[file] = new int[1];
        }
        Func<long, int> update = first =>
        {
            for (long row = first; row < first + Rows; row++)
            {
                counts[(uint) (row * 7919 % Few)][0]++;
            }
            return 0;
        };
        Race("few", first =>
        {
            for (long row = first; row < first + Rows; row++)
            {
                files.Write((uint) (row * 7919 % Few));
            }
            return 0;
        }, update);
        var loose = new Costs.Loose();
        var tight = new Costs.Tight();
        Race("loose", first =>
        {
            int passed = 0;
            for (long row = first; row < first + Rows; row++)
            {
                passed += loose.Get(User(row), Now(row)) ? 1 : 0;
            }
            return passed;
        }, Limit(5000000));
        Race("tight", first =>
        {
            int passed = 0;
            for (long row = first; row < first + Rows; row++)
            {
                passed += tight.Get(User(row), Now(row)) ? 1 : 0;
            }
            return passed;
        }, Limit(20000000));
        var replies = new Costs.Replies();
        var asked = new Dictionary<uint, long>();
        Race("deadlines", first =>
        {
            for (long row = first; row < first + Rows; row += 2)
            {
                replies.Ask((uint) row + Few, Now(row));
                replies.Answer((uint) row, Now(row + 1));
            }
            return 0;
        }, first =>
        {
            for (long row = first; row < first + Rows; row += 2)
            {
                asked[(uint) row + Few] = Now(row);
                asked.Remove((uint) row);
            }
            return 0;
        });
        long sent = -1;
        var spaced = new Costs.Spaced<long>(0, output => sent = output.Payload);
        Race("delay", first =>
        {
            int passed = 0;
            for (long row = first; row < first + Rows; row++)
            {
                spaced.Send(User(row), row, Now(row));
                passed += sent == row ? 1 : 0;
            }
            return passed;
        }, Limit(900000));
        var iterators = new Costs.Iterators();
        var list = new object();
        Race("iterators", first =>
        {
            for (int row = 0; row < Rows; row += 10)
            {
                var cursor = new object();
                iterators.Create(list, cursor);
                for (int item = 0; item < 7; item++)
                {
                    iterators.Advance(cursor);
                }
                iterators.Update(list);
                iterators.EndObject(cursor);
            }
            return 0;
        }, update);
        for (uint file = Few; file < Many; file++)
        {
            files.Open(file);
            counts[file] = new int[1];
        }
        Race("many", first =>
        {
            for (long row = first; row < first + Rows; row++)
            {
                files.Write((uint) (row * 7919 % Many));
            }
            return 0;
        }, first =>
        {
            for (long row = first; row < first + Rows; row++)
            {
                counts[(uint) (row * 7919 % Many)][0]++;
            }
            return 0;
        });
    }
}
