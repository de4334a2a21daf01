import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.function.LongToIntFunction;

/** Times generated Java beside maps. `bench/src/languages/mod.rs` describes the work. */
final class Main {
    private static final int ROWS = 20_000, FEW = 1000, MANY = 1_000_000;
    private static final String[] USERS = new String[FEW];
    private static long sent = -1;

    /** A round takes the rows from its argument on, and counts those that pass. */
    private static void race(String name, LongToIntFunction... rounds) {
        double[] best = {Double.MAX_VALUE, Double.MAX_VALUE};
        int[] passed = new int[rounds.length];
        for (long first = 0, began = System.nanoTime(); System.nanoTime() - began < 700_000_000; first += ROWS) {
            for (int place = 0; place < rounds.length; place++) {
                long start = System.nanoTime();
                passed[place] = rounds[place].applyAsInt(first);
                best[place] = Math.min(best[place], (double) (System.nanoTime() - start) / ROWS);
            }
            if (passed[0] != passed[rounds.length - 1]) {
                throw new IllegalStateException(name);
            }
        }
        System.out.println(name + " " + best[0] + " " + best[1]);
    }

    private static long now(long row) {
        return row * 1000 + row * 7919 % 997;
    }

    private static String user(long row) {
        return USERS[(int) (row * 7919 % FEW)];
    }

    private static LongToIntFunction limit(long window) {
        HashMap<String, long[]> limits = new HashMap<>();
        Arrays.stream(USERS).forEach(user -> limits.put(user, new long[11]));
        return first -> {
            int passed = 0;
            for (long row = first; row < first + ROWS; row++) {
                long[] frees = limits.get(user(row));
                if (frees[(int) frees[10]] <= now(row)) {
                    frees[(int) frees[10]] = now(row) + window;
                    frees[10] = (frees[10] + 1) % 10;
                    passed++;
                }
            }
            return passed;
        };
    }

    public static void main(String[] arguments) throws IOException {
        byte[] signals = Files.readAllBytes(Path.of("rows"));
        Arrays.setAll(USERS, user -> "user-" + user);
        race("row", first -> {
            costs.Formula formula = new costs.Formula(0);
            for (int row = 0; row < ROWS; row++) {
                formula.tick((signals[row] & 1) != 0, (signals[row] & 2) != 0, (signals[row] & 4) != 0, (signals[row] & 8) != 0, row * 1_000_000_000L);
            }
            return 0;
        });
        costs.Files files = new costs.Files();
        HashMap<Long, int[]> counts = new HashMap<>();
        race("churn", first -> {
            for (long row = first; row < first + ROWS; row += 2) {
                files.open(row);
                files.close(row);
            }
            return 0;
        }, first -> {
            for (long row = first; row < first + ROWS; row += 2) {
                counts.put(row, new int[1]);
                counts.remove(row);
            }
            return 0;
        });
        for (long file = 0; file < FEW; file++) {
            files.open(file);
            counts.put(file, new int[1]);
        }
        LongToIntFunction update = first -> {
            for (long row = first; row < first + ROWS; row++) {
                counts.get(row * 7919 % FEW)[0]++;
            }
            return 0;
        };
        race("few", first -> {
            for (long row = first; row < first + ROWS; row++) {
                files.write(row * 7919 % FEW);
            }
            return 0;
        }, update);
        costs.Loose loose = new costs.Loose();
        costs.Tight tight = new costs.Tight();
        race("loose", first -> {
            int passed = 0;
            for (long row = first; row < first + ROWS; row++) {
                passed += loose.get(user(row), now(row)) ? 1 : 0;
            }
            return passed;
        }, limit(5_000_000));
        race("tight", first -> {
            int passed = 0;
            for (long row = first; row < first + ROWS; row++) {
                passed += tight.get(user(row), now(row)) ? 1 : 0;
            }
            return passed;
        }, limit(20_000_000));
        costs.Replies replies = new costs.Replies();
        HashMap<Long, Long> asked = new HashMap<>();
        race("deadlines", first -> {
            for (long row = first; row < first + ROWS; row += 2) {
                replies.ask(row + FEW, now(row));
                replies.answer(row, now(row + 1));
            }
            return 0;
        }, first -> {
            for (long row = first; row < first + ROWS; row += 2) {
                asked.put(row + FEW, now(row));
                asked.remove(row);
            }
            return 0;
        });
        costs.Spaced<Long> spaced = new costs.Spaced<>(0, output -> sent = output.payload);
        race("delay", first -> {
            int passed = 0;
            for (long row = first; row < first + ROWS; row++) {
                spaced.send(user(row), row, now(row));
                passed += sent == row ? 1 : 0;
            }
            return passed;
        }, limit(900_000));
        costs.Iterators iterators = new costs.Iterators();
        Object list = new Object();
        race("iterators", first -> {
            for (int row = 0; row < ROWS; row += 10) {
                Object cursor = new Object();
                iterators.create(list, cursor);
                for (int item = 0; item < 7; item++) {
                    iterators.advance(cursor);
                }
                iterators.update(list);
                iterators.endObject(cursor);
            }
            return 0;
        }, update);
        for (long file = FEW; file < MANY; file++) {
            files.open(file);
            counts.put(file, new int[1]);
        }
        race("many", first -> {
            for (long row = first; row < first + ROWS; row++) {
                files.write(row * 7919 % MANY);
            }
            return 0;
        }, first -> {
            for (long row = first; row < first + ROWS; row++) {
                counts.get(row * 7919 % MANY)[0]++;
            }
            return 0;
        });
    }
}
