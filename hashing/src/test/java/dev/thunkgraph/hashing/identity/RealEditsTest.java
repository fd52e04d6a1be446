package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.code.Fingerprint;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each edit changes what the operator can return, so it must change the identity. */
class RealEditsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource({"code", "statics", "values", "patterns"})
  void changesTheIdentity(String source) throws Exception {
    Path before = Programs.compile(folder, Programs.before(source));
    Path after = Programs.compile(folder, Programs.after(source));

    Fingerprint old = Programs.fingerprint(before);
    Fingerprint edited = Programs.fingerprint(after);

    assertThat(Programs.fingerprint(before)).isEqualTo(old);
    assertThat(edited).isNotEqualTo(old);
    assertThat(edited.parts()).isNotEqualTo(old.parts());
  }

  static Stream<Named<String>> code() {
    return Programs.cases(
        """
        # a method of another class
        static class A { static int f(int x) { return B.g(x); } }
        static class B { static int g(int x) { return x «+¦-» 1; } }
        static final Op OP = Op.of(A::f);
        # a nested lambda
        static final Op OP = Op.of(x -> Optional.of(x).map(y -> Optional.of(y).map(z -> z * «2¦3»)));
        # two lambdas that swap places
        static final Op OP = Op.of(x -> Optional.of(x).map(y -> y «+ 1¦* 2»).map(y -> y «* 2¦+ 1»));
        # a bound method reference to an override
        static class A { Object f(int x) { return 0; } }
        static class B extends A { Object f(int x) { return «1¦2»; } }
        static final Op OP = Op.of(((A) new B())::f);
        # a constructor reference
        static class A { A(int x) {} public String toString() { return "«a¦b»"; } }
        static final Op OP = Op.of(A::new);
        # an unbound method reference
        record A(int x) { int twice() { return x * «2¦3»; } }
        static final Op OP = Op.of(x -> Optional.of(new A(x)).map(A::twice));
        # a JDK method reference
        static final Op OP = Op.of(Integer::«toHexString¦toOctalString»);
        # an anonymous class
        static final Op OP = Op.of(x -> new IntSupplier() { public int getAsInt() { return «1¦2»; } });
        # a default method
        interface I { default int f() { return «1¦2»; } }
        static final Op OP = Op.of(x -> { class L implements I {} return new L().f(); });
        # a default method that a lambda inherits
        interface I extends IntSupplier { int f(); default int getAsInt() { return f() + «1¦2»; } }
        static final Op OP = Op.of(x -> { I i = () -> x; return ((IntSupplier) i).getAsInt(); });
        # an inherited method that implements an interface
        interface I { int f(); }
        static class A { public int f() { return «1¦2»; } }
        static class B extends A implements I {}
        static final Op OP = Op.of(x -> ((I) new B()).f());
        # a new override
        static class A { int f() { return 1; } }
        static class B extends A { «¦int f() { return 2; }» }
        static final Op OP = Op.of(x -> ((A) new B()).f());
        # a method that the JDK calls back
        record A(int x) implements Comparable<A> { public int compareTo(A o) { return «x - o.x¦o.x - x»; } }
        static final Op OP = Op.of(x -> new TreeSet<>(List.of(new A(x), new A(1))));
        # a supertype
        interface I {}
        static class A «¦implements I» {}
        static final Op OP = Op.of(x -> (Object) new A() instanceof I);
        # an enum constant's body
        enum E { A { int f() { return «1¦2»; } }; abstract int f(); }
        static final Op OP = Op.of(x -> E.A.f());
        # an enum that the JDK lists
        enum E { A, «B¦C» }
        static final Op OP = Op.of(x -> EnumSet.allOf(E.class).toString());
        # an enum that the JDK lists from one constant
        enum E { A, «B¦B, C» }
        static final Op OP = Op.of(x -> EnumSet.complementOf(EnumSet.of(E.A)).size());
        # the case of a switch on an enum
        static final Op OP = Op.of(x -> switch (TimeUnit.values()[x]) { case «DAYS¦HOURS» -> 1; default -> 2; });
        # a concatenation
        static final Op OP = Op.of(x -> "«a¦b»" + x);
        # a record's generated toString
        record A(int «x¦y») {}
        static final Op OP = Op.of(x -> new A(x).toString());
        # a handler's type
        static final Op OP = Op.of(x -> { try { return 1 / x; } catch («ArithmeticException¦IllegalStateException» e) { return 0; } });
        # the sign of zero
        static final Op OP = Op.of(x -> x / «0.0¦-0.0»);
        # a method found by reflection
        public static int f() { return «1¦2»; }
        static final Op OP = Op.of(x -> Main.class.getMethod("f").invoke(null));
        # a long chain of calls
        """
            + chain(3000)
            + """
            # a body that is an ordinary class
            static class A implements Op.Fn { public Object apply(int x) { return «1¦2»; } }
            static final Op OP = Op.of(new A());
            # a pinned version
            static final Op OP = Op.of(x -> x).version("«1¦2»");
            """);
  }

  static Stream<Named<String>> patterns() {
    return Programs.cases(
            """
            # the type in a pattern
            record A() {} record B() {}
            static final Op OP = Op.of(x -> switch ((Object) new A()) { case «A¦B» a -> 1; default -> 2; });
            # an accessor that a record pattern calls
            record A(int x) { public int x() { return x + «1¦2»; } }
            static final Op OP = Op.of(x -> (Object) x instanceof A(int y) ? y : 0);
            # a constant beside a pattern
            sealed interface S {} enum E implements S { A, B } record R() implements S {}
            static final Op OP = Op.of(x -> switch ((S) E.A) { case E.«A¦B» -> 1; case S s -> 2; });
            # the order of an enum that is switched on in its own file
            enum E { «A, B¦B, A» }
            static final Op OP = Op.of(x -> switch (E.values()[x]) { case A -> 1; case E e when x > 0 -> 2; default -> 3; });
            """)
        .filter(source -> Runtime.version().feature() >= 21);
  }

  private static String chain(int length) {
    StringBuilder source = new StringBuilder("static final Op OP = Op.of(x -> f0());\n");
    for (int i = 0; i < length; i++) {
      source.append("static int f%d() { return f%d(); }\n".formatted(i, i + 1));
    }
    return source + "static int f%d() { return «1¦2»; }\n".formatted(length);
  }

  static Stream<Named<String>> statics() {
    return Programs.cases(
        """
        # a computed value
        static int n = Integer.parseInt("«1¦2»");
        static final Op OP = Op.of(x -> n);
        # a table filled in a static block
        static final int[] T = new int[4];
        static { for (int i = 0; i < 4; i++) T[i] = i * «2¦3»; }
        static final Op OP = Op.of(x -> T[x]);
        # the order of a linked map
        static final Map<String, Integer> M = new LinkedHashMap<>();
        static { M.put("«a¦b»", 1); M.put("«b¦a»", 1); }
        static final Op OP = Op.of(x -> M.toString());
        # a pattern's flags
        static final java.util.regex.Pattern P = java.util.regex.Pattern.compile("a", «0¦2»);
        static final Op OP = Op.of(x -> P.split("bAb"));
        # a function
        static final IntUnaryOperator F = x -> x + «1¦2»;
        static final Op OP = Op.of(x -> F.applyAsInt(x));
        # a comparator
        static final Comparator<String> C = Comparator.comparing(String::«length¦trim»);
        static final Op OP = Op.of(x -> C.compare("a", "b"));
        # a JDK object that is set up through a local variable
        static final java.text.NumberFormat F;
        static { var f = new java.text.DecimalFormat(); f.setMaximumFractionDigits(«1¦2»); F = f; }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # a JDK object that is set up elsewhere
        static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static void setUp() { F.setMaximumFractionDigits(«1¦2»); }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # which constant a setting is, though the operator reads no field of it
        static final class Mode { static final Mode FAST = new Mode(), SLOW = new Mode(); }
        static Mode mode = Mode.«FAST¦SLOW»;
        static final Op OP = Op.of(x -> mode == Mode.FAST);
        # a field of a subclass of Thread
        static class Worker extends Thread { final int rate; Worker(int rate) { this.rate = rate; } Object price(int x) { return x * rate; } }
        static final Op OP = Op.of(new Worker(«7¦19»)::price);
        # a key
        static final java.security.Key KEY = new javax.crypto.spec.SecretKeySpec(new byte[] {«1¦2»}, "a");
        static final Op OP = Op.of(x -> KEY.getEncoded());
        # a glob
        static final PathMatcher PAGES = FileSystems.getDefault().getPathMatcher("glob:*.«md¦txt»");
        static final Op OP = Op.of(x -> PAGES.matches(Path.of("a.md")));
        # a sentinel
        static final Object NONE = new Object(), ALL = new Object();
        static Op make(Object limit) { return Op.of(x -> limit == NONE); }
        static final Op OP = make(«NONE¦ALL»);
        # whether two paths lead to one node
        static class Node { final List<Node> next; Node(Node... next) { this.next = List.of(next); } }
        static final Node LEAF = new Node(), ROOT = new Node(new Node(LEAF), new Node(«LEAF¦new Node()»));
        static int count(Node node, Set<Node> seen) { if (seen.add(node)) node.next.forEach(n -> count(n, seen)); return seen.size(); }
        static final Op OP = Op.of(x -> count(ROOT, new HashSet<>()));
        # which key has which value
        static class Key { final String name; Key(String name) { this.name = name; } }
        static final Key[] KEYS = {new Key("a"), new Key("b")};
        static final Map<Key, Integer> M = Map.of(KEYS[0], «1¦2», KEYS[1], «2¦1»);
        static final Op OP = Op.of(x -> M.get(KEYS[x]));
        # a map that the program fills
        static final Map<String, Integer> M = new HashMap<>();
        static void setUp() { M.put("k", «1¦2»); }
        static final Op OP = Op.of(x -> M.get("k"));
        # a cache that the program fills too
        static final Map<Integer, Integer> M = new HashMap<>();
        static void setUp() { M.put(1, «1¦2»); }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y));
        # a cache that the program fills through the operator's own method
        static final Map<Integer, Integer> M = new HashMap<>();
        static int get(int key, int otherwise) { return M.computeIfAbsent(key, y -> otherwise); }
        static void setUp() { get(1, «1¦2»); }
        static final Op OP = Op.of(x -> get(x, 0));
        # a cache's first entries
        static final Map<Integer, Integer> M = new HashMap<>(Map.of(0, «1¦2»));
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y));
        # an atomic that the program sets
        static final AtomicInteger LIMIT = new AtomicInteger();
        static void setUp() { LIMIT.set(«1¦2»); }
        static final Op OP = Op.of(x -> LIMIT.get());
        # a field of a static object
        static class Config { int scale; }
        static final Config C = new Config();
        static void setUp() { C.scale = «1¦2»; }
        static final Op OP = Op.of(x -> C.scale);
        # a registry that another class fills
        static class Registry { static final Map<String, IntSupplier> M = new HashMap<>();
          static void add(String name, IntSupplier f) { M.put(name, f); } }
        static class Plugin { static { Registry.add("a", () -> «1¦2»); Registry.add("b", () -> 0); } static void load() {} }
        static final Op OP = Op.of(x -> { Plugin.load(); return Registry.M.get("a").getAsInt(); });
        # a registry that a field's initialiser fills
        static class Registry { static final List<String> L = new ArrayList<>(); }
        static class Plugin { static final boolean ADDED = Registry.L.add("«a¦b»"); static void load() {} }
        static final Op OP = Op.of(x -> { Plugin.load(); return Registry.L.get(0); });
        # a function that the program registers
        static final List<IntSupplier> L = new ArrayList<>();
        static void setUp() { L.add(() -> «1¦2»); }
        static final Op OP = Op.of(x -> L.get(0).getAsInt());
        # a future that the program completes
        static final CompletableFuture<Integer> F = new CompletableFuture<>();
        static void setUp() { F.complete(«1¦2»); }
        static final Op OP = Op.of(x -> F.join());
        # a static of an interface, reached through a class
        interface I { List<Integer> L = List.of(«1¦2»); }
        static class A implements I {}
        static final Op OP = Op.of(x -> A.L);
        # a choice between two functions
        static final IntSupplier A = () -> 1;
        static final IntSupplier B = () -> 2;
        static final IntSupplier F = «A¦B»;
        static final Op OP = Op.of(x -> F.getAsInt());
        # a function in an object that a method makes
        record Rule(IntSupplier f) {}
        static Rule make() { return new Rule(() -> «1¦2»); }
        static final Rule R = make();
        static final Op OP = Op.of(x -> R.f().getAsInt());
        # an object that a thread-local supplies
        static final ThreadLocal<String> T = ThreadLocal.withInitial(() -> "«a¦b»");
        static final Op OP = Op.of(x -> T.get());
        # a JDK object that the program puts in a map
        static final Map<String, java.text.Format> M = new HashMap<>();
        static void put(String pattern) { M.put("f", new java.text.DecimalFormat(pattern)); }
        static void setUp() { put("«0.0¦0.00»"); }
        static final Op OP = Op.of(x -> M.get("f").format(x));
        # a JDK object that the program puts in a field
        static class Config { java.text.Format format; }
        static final Config C = new Config();
        static void setUp() { C.format = new java.text.DecimalFormat("«0.0¦0.00»"); }
        static final Op OP = Op.of(x -> C.format.format(x));
        # a JDK object that the program hands to a method
        static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static void round(java.text.NumberFormat f) { f.setMaximumFractionDigits(«1¦2»); }
        static void setUp() { round(F); }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # a call of a setup that is taken out
        static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static void round() { F.setMaximumFractionDigits(1); }
        static void setUp() { «round();¦» }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # the object that does a setup
        static final java.text.NumberFormat F = new java.text.DecimalFormat();
        record Options(int digits) { void apply() { F.setMaximumFractionDigits(digits); } }
        static void setUp() { new Options(«1¦2»).apply(); }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # a setup through a getter
        private static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static java.text.NumberFormat format() { return F; }
        static void setUp() { format().setMaximumFractionDigits(«1¦2»); }
        static final Op OP = Op.of(x -> format().format(x / 7.0));
        # a setup by a chain of calls
        static final ProcessBuilder B = new ProcessBuilder();
        static void setUp() { B.inheritIO().command("«a¦b»"); }
        static final Op OP = Op.of(x -> B.command());
        # a setup through another field
        static final java.text.NumberFormat F = new java.text.DecimalFormat();
        static final java.text.NumberFormat G = F;
        static void setUp() { G.setMaximumFractionDigits(«1¦2»); }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        # a cache that the program fills through a getter
        static final Map<Integer, Integer> M = new HashMap<>();
        static Map<Integer, Integer> cache() { return M; }
        static void setUp() { cache().put(1, «1¦2»); }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y) + cache().get(1));
        # a cache that the program fills through another field
        static final Map<Integer, Integer> M = new HashMap<>();
        static final Map<Integer, Integer> SEEDS = M;
        static void setUp() { SEEDS.put(1, «1¦2»); }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y));
        # the first entries of a cache that the program registers
        static class Table { final Map<Integer, Integer> m; Table(Map<Integer, Integer> m) { this.m = m; } }
        static final List<Table> L = new ArrayList<>();
        static void setUp() { L.add(new Table(new HashMap<>(Map.of(1, «1¦2»)))); }
        static final Op OP = Op.of(x -> L.get(0).m.computeIfAbsent(x, y -> y));
        # an atomic array that the program fills
        static final AtomicReferenceArray<String> A = new AtomicReferenceArray<>(1);
        static void setUp() { A.set(0, "«a¦b»"); }
        static final Op OP = Op.of(x -> A.get(0));
        # the order of a set that is copied on writing
        static final Set<String> S = new CopyOnWriteArraySet<>(List.of(«"a", "b"¦"b", "a"»));
        static final Op OP = Op.of(x -> S.toString());
        # another operator
        static final Op CHILD = Op.of("child", x -> «1¦2»);
        static final Op OP = Op.of(x -> CHILD);
        # a member of a recursive group
        static final Op OP = Op.of("even", x -> Main.ODD);
        static final Op ODD = Op.of("odd", x -> x == «0¦1» ? false : OP);
        """);
  }

  static Stream<Named<String>> values() {
    return Programs.cases(
        """
        # a method of a record in an argument
        interface Shape { double area(); }
        record Circle(int r) implements Shape { public double area() { return «3¦3.14» * r * r; } }
        static final Class<?> OP = Circle.class;
        # a record's constructor
        record A(int x) { A { x = Math.«abs¦negateExact»(x); } }
        static final Class<?> OP = A.class;
        # a field of an enum in an argument
        enum Planet { EARTH(«1¦2»); final int mass; Planet(int mass) { this.mass = mass; } }
        static final Class<?> OP = Planet.class;
        # an object that an enum in an argument holds
        static class Box { final int n; Box(int n) { this.n = n; } }
        enum E { A; final Box box = new Box(«1¦2»); }
        static final Class<?> OP = E.class;
        # the order of an enum in an argument
        enum E { «A, B¦B, A» }
        static final Class<?> OP = E.class;
        # a body of an enum in an argument
        enum E { A { int f() { return «1¦2»; } }; abstract int f(); }
        static final Class<?> OP = E.class;
        # a field of an enum in a result, which the next operator reads
        enum Planet { EARTH(«1¦2»); final int mass; Planet(int mass) { this.mass = mass; } }
        static final Op OP = Op.of(x -> Planet.EARTH);
        # a field of a static object that only an argument reads
        static class Scale { private final int n; Scale(int n) { this.n = n; } int times(int x) { return n * x; } }
        interface Shape { int size(Scale scale); }
        record Square(int side) implements Shape { public int size(Scale scale) { return scale.times(side); } }
        static final Scale SCALE = new Scale(«1¦2»);
        static final Op OP = Op.of(x -> ((Shape) (Object) x).size(SCALE));
        # a field of a static object that a record in a result gives out
        static class Unit { final int n; Unit(int n) { this.n = n; } }
        static final Unit UNIT = new Unit(«1¦2»);
        record A() implements Supplier<Unit> { public Unit get() { return UNIT; } }
        static final Op OP = Op.of(x -> new A());
        # a getter of a record in an argument, which a library may find
        record A(int x) { public int getTwice() { return «2¦3» * x; } }
        static final Class<?> OP = A.class;
        # an annotation of a record in an argument
        @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Name { String value(); }
        record A(@Name("«a¦b»") int x) {}
        static final Class<?> OP = A.class;
        # an inherited method of a plain class in an argument, and a static that it reads
        static int rate = «1¦2»;
        static class Base { int x; int total() { return rate * x; } }
        static class A extends Base {}
        static final Class<?> OP = A.class;
        # an annotation of a plain class in an argument
        static class A { @JsonProperty("«a¦b»") int x; }
        static final Class<?> OP = A.class;
        # a field of a static object that only a plain argument reads
        static class Scale { int n = «1¦2»; }
        interface Sized { int size(Scale scale); }
        static class A implements Sized { public int size(Scale scale) { return scale.n; } }
        static final Scale SCALE = new Scale();
        static final Op OP = Op.of(x -> ((Sized) (Object) x).size(SCALE));
        # the constructor of a codec
        static class C implements dev.thunkgraph.hashing.Codec<Random, Long> {
          final long salt = Long.parseLong("«1¦2»");
          public Class<Random> type() { return Random.class; }
          public Long encode(Random r) { return 0L; }
          public Random decode(Long seed) { return new Random(seed + salt); }
        }
        static final Class<?> OP = C.class;
        # what a codec decodes
        static class C implements dev.thunkgraph.hashing.Codec<Random, Long> {
          public Class<Random> type() { return Random.class; }
          public Long encode(Random r) { return 0L; }
          public Random decode(Long seed) { return new Random(seed «+¦-» 1); }
        }
        static final Class<?> OP = C.class;
        # a method of a captured record
        record A() implements IntSupplier { public int getAsInt() { return «1¦2»; } }
        static Op make(List<IntSupplier> all) { return Op.of(x -> all.get(0).getAsInt()); }
        static final Op OP = make(List.of(new A()));
        # a field of a captured enum
        enum E { A(«1¦2»); final int n; E(int n) { this.n = n; } }
        static Op make(E e) { return Op.of(x -> e.n); }
        static final Op OP = make(E.A);
        # the line of a frame
        «¦// a comment
        »static final Op OP = Op.of(x -> new Exception().getStackTrace()[0].getLineNumber());
        # the lines of a trace that is printed into its result
        «¦// a comment
        »static final Op OP = Op.of(x -> { var text = new StringWriter(); new IOException().printStackTrace(new PrintWriter(text)); return text.toString(); });
        # the lines of a walk of the stack
        «¦// a comment
        »static final Op OP = Op.of(x -> StackWalker.getInstance().walk(frames -> frames.findFirst().toString()));
        # the lines of a trace that a library prints
        «¦// a comment
        »static final Op OP = Op.of(x -> com.google.common.base.Throwables.getStackTraceAsString(new Exception()));
        # the lines of an exception that Jackson writes
        «¦// a comment
        »static final Op OP = Op.of(x -> { try { return 1 / x; } catch (RuntimeException e) { return new ObjectMapper().writeValueAsString(Map.of("error", e)); } });
        # the name of a variable in the message of an exception
        static final Op OP = Op.of(x -> { String «a¦b» = null; try { return «a¦b».length(); } catch (RuntimeException e) { return e.getMessage(); } });
        # the level of a static logger
        static final java.util.logging.Logger LOG = java.util.logging.Logger.getAnonymousLogger();
        static void setUp() { LOG.setLevel(java.util.logging.Level.«INFO¦FINE»); }
        static final Op OP = Op.of(x -> LOG.isLoggable(java.util.logging.Level.FINE) ? "long" : "short");
        # the level of the logger of an object that it holds
        final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger("levels");
        Main() { ((ch.qos.logback.classic.Logger) log).setLevel(ch.qos.logback.classic.Level.«INFO¦DEBUG»); }
        Object isVerbose(int x) { return log.isDebugEnabled(); }
        static final Op OP = Op.of(new Main()::isVerbose);
        # a field that passes for a cached hash code, and that another class sets
        static class Hasher { int hashRounds; int rounds() { if (hashRounds == 0) hashRounds = 10; return hashRounds; } }
        static final Hasher H = new Hasher();
        static void setUp() { H.hashRounds = «11¦12»; }
        static final Op OP = Op.of(x -> H.rounds());
        # a captured lambda
        static Op make(Op.Fn f) { return Op.of(x -> f.apply(x)); }
        static final Op OP = make(x -> «1¦2»);
        # a captured comparator's key
        static Op make(Comparator<String> c) { return Op.of(x -> c.compare("a", "b")); }
        static final Op OP = make(Comparator.comparing(s -> s.indexOf('«a¦b»')));
        # an operator that a pinned one captures
        static Op make(Op child) { return Op.of(x -> child).version("1"); }
        static final Op OP = make(Op.of("child", x -> «1¦2»));
        """);
  }
}
