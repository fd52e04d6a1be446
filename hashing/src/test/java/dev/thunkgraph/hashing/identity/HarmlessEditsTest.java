package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.code.Fingerprint;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No edit here can change what the operator returns, so none may change its identity. */
class HarmlessEditsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("edits")
  void keepsTheIdentity(String source) throws Exception {
    Fingerprint old = Programs.fingerprint(Programs.compile(folder, Programs.before(source)));
    Fingerprint edited = Programs.fingerprint(Programs.compile(folder, Programs.after(source)));

    assertThat(edited.parts()).isEqualTo(old.parts());
    assertThat(edited).isEqualTo(old);
  }

  static Stream<Named<String>> edits() {
    return Programs.cases(
        """
        # comments and names of variables
        «¦// a comment
        »static final Op OP = Op.of(«x -> x¦y -> y» + 1);
        # main
        public static void main(String[] args) throws Exception { «¦Class.forName("A"); System.out.println(OP);» }
        static final Op OP = Op.of(x -> "a" + x);
        # lambdas, anonymous classes, operators and fields in front of it
        «¦static final Op OTHER = Op.of(x -> "b" + x + new Object() {}); static final Runnable R = () -> {};
        static Object f() { class L {} return new L(); }»
        static final Op OP = Op.of(x -> {
          class L { int f() { return x; } }
          return Optional.of(x).map(y -> new Object() { public String toString() { return "" + new L().f(); } });
        });
        # an unused method of a class that it makes
        static class A { int f() { return 1; } «¦int g() { return 2; }» }
        static final Op OP = Op.of(x -> new A().f());
        # an implementation that it cannot make
        interface I { int f(); }
        record A() implements I { public int f() { return 1; } }
        record B() implements I { public int f() { return «1¦2»; } }
        static final Op OP = Op.of(x -> ((I) new A()).f());
        # another switch on the same enum
        «¦static class First { int f(TimeUnit u) { switch (u) { case SECONDS: case HOURS: case MINUTES: return 1; default: return 0; } } }
        static int f(TimeUnit u) { switch (u) { case SECONDS: case HOURS: case MINUTES: return 1; default: return 0; } }»
        static int g(TimeUnit u) { switch (u) { case DAYS: return 1; case HOURS: return 2; default: return 0; } }
        static final Op OP = Op.of(x -> g(TimeUnit.DAYS));
        # the initialiser of another static
        static final IntSupplier G = () -> «1¦2»;
        static final Random R = new Random(«1¦Boolean.TRUE ? 2 : 3»);
        static final IntSupplier F = () -> 0;
        static final CountDownLatch L = new CountDownLatch(Boolean.TRUE ? 1 : 2);
        static final Op OP = Op.of(x -> { L.await(); return F.getAsInt(); });
        # a function in a neighbouring table
        static final Map<String, IntSupplier> G = Map.of("g", () -> «1¦2»);
        static final Map<String, IntSupplier> F = Map.of("f", () -> 0);
        static final Op OP = Op.of(x -> F.get("f").getAsInt());
        # the state of counters, latches and loggers
        static final AtomicInteger RUNS = new AtomicInteger();
        static final CountDownLatch L = new CountDownLatch(1);
        static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("a");
        static void setUp() { «¦RUNS.set(5); L.countDown(); LOG.fine("b");» }
        static final Op OP = Op.of(x -> { L.await(); LOG.fine("c"); LOG.fine("run " + RUNS.incrementAndGet()); return x; });
        # what a log holds
        static final List<String> LOG = Collections.synchronizedList(new ArrayList<>());
        static void setUp() { «¦LOG.add("a"); String.valueOf(LOG);» }
        static final Op OP = Op.of(x -> { LOG.add("ran"); return x; });
        # counts by name
        static final Map<String, Integer> RUNS = new ConcurrentHashMap<>();
        static final Map<String, AtomicInteger> CALLS = new ConcurrentHashMap<>();
        static void count(String name) { RUNS.merge(name, 1, Integer::sum); CALLS.computeIfAbsent(name, k -> new AtomicInteger()).incrementAndGet(); }
        static final Op OTHER = Op.of(x -> { count("other"); return x; });
        static void setUp() throws Exception { RUNS.clear(); «¦((Op.Fn) OTHER.body()).apply(1);» String.valueOf(RUNS); String.valueOf(CALLS); }
        static final Op OP = Op.of(x -> { count("op"); return x; });
        # what a cache holds
        static final Map<Integer, Integer> M = new HashMap<>();
        static int square(int x) { return M.computeIfAbsent(x, y -> y * y); }
        static final Op OP = Op.of(x -> square(x));
        static void setUp() throws Exception { Fingerprints.of(OP); «¦((Op.Fn) OP.body()).apply(3);» }
        # the order in which a hash map was filled
        static final Map<String, Integer> M = new HashMap<>();
        static { M.put("«Aa¦BB»", 1); M.put("«BB¦Aa»", 1); }
        static final Op OP = Op.of(x -> M.get("Aa"));
        # a field of a captured object that it does not read
        final Object unread = «1¦new Thread()»;
        final int scale = Integer.parseInt("2");
        Op make() { return Op.of(x -> x * scale); }
        static final Op OP = new Main().make();
        # a program that only reads through a getter
        private static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static java.text.NumberFormat format() { return F; }
        static void setUp() { String.valueOf(format().format(«1¦2»).length()); }
        static final Op OP = Op.of(x -> format().format(x));
        # the code of a pinned operator
        static final Op OP = Op.of(x -> { «¦System.out.println(x);» return x; }).version("1");
        # the code of a pinned callee
        static final Op CHILD = Op.of("child", x -> «1¦2»).version("1");
        static final Op OP = Op.of(x -> CHILD);
        # a comment in code that uses reflection
        «¦// a comment
        »static final Op OP = Op.of(x -> Main.class.getMethods().length);
        # a comment in code that logs, prints and throws exceptions
        «¦// a comment
        »static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Main.class);
        static final Op OP = Op.of(x -> {
          try { return new ObjectMapper().writeValueAsString(1 / x); } catch (RuntimeException e) {
            LOG.warn("a", e); e.printStackTrace(); e.printStackTrace(System.out);
            LOG.warn("at " + e.getStackTrace()[0] + Arrays.toString(e.getStackTrace()));
            LOG.warn(com.google.common.base.Throwables.getStackTraceAsString(e));
            var text = new StringWriter(); e.printStackTrace(new PrintWriter(text)); LOG.warn(text.toString());
            throw new IllegalStateException(e.getMessage(), e);
          }
        });
        # the level of a logger that only decides what is logged
        static final java.util.logging.Logger LOG = java.util.logging.Logger.getAnonymousLogger();
        static void setUp() { LOG.setLevel(java.util.logging.Level.«INFO¦FINE»); }
        static final Op OP = Op.of(x -> { if (LOG.isLoggable(java.util.logging.Level.FINE)) { LOG.fine("a" + x); } return x; });
        # an unused method of a record in an argument
        record A(int x) { «¦int twice() { return 2 * x; }» }
        static final Class<?> OP = A.class;
        """);
  }
}
