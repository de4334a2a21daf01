/** Uses two cards, and a lamp that may flash only so often. */
public class Till {
    static void flash() {
    }

    static void redeem(String voucher) {
    }

    static void attempt(String name, Runnable action) {
        try {
            action.run();
            System.out.println(name + " passes");
        } catch (RuntimeException thrown) {
            System.out.println(name + " throws " + thrown.getClass().getSimpleName());
        }
    }

    public static void main(String[] arguments) {
        Card one = new Card();
        Card other = new Card();
        attempt("begin", one::begin);
        attempt("another card", other::begin);
        attempt("write", () -> one.write(60));
        attempt("too much", () -> one.write(41));
        attempt("enough", () -> one.write(40));
        attempt("voucher", () -> redeem("a"));
        attempt("again", () -> redeem("a"));

        long start = System.nanoTime();
        flash();
        flash();
        System.out.println("waited " + (System.nanoTime() - start >= 200000000L));
    }
}
