package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.thunkgraph.hashing.code.Fingerprint;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which operators are cached. The first line of a case that is not names what its reason must. */
class WorldTest {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("readers")
  void whatReadsTheWorldIsUncachedUnlessItIsPure(String source) throws Exception {
    String[] lines = source.split("\n", 2);
    Op op = (Op) Programs.subject(Programs.load(Programs.compile(folder, lines[1])));

    assertThat(Fingerprints.of(op).whyUncached().orElse("cached"))
        .contains(lines[0].split(" \\.\\.\\. ", -1))
        .contains("pure()");
    assertThat(Fingerprints.of(op.pure()).whyUncached()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource({"harmless", "libraries"})
  void theRestIsCachedUnderOneIdentityWhetherOrNotItHasRun(String source) throws Exception {
    Path classes = Programs.compile(folder, source);
    Op op = (Op) Programs.subject(Programs.load(classes));
    Fingerprint first = Fingerprints.of(op);
    assertThat(first.whyUncached()).isEmpty();

    ((Op.Fn) op.body()).apply(1);

    assertThat(first.changedState()).isEmpty();
    assertThat(partsThatDiffer(first, Programs.fingerprint(classes))).isEmpty();
    if (!source.contains("// lazy")) {
      assertThat(partsThatDiffer(first, Fingerprints.of(op))).isEmpty();
    }
  }

  private static Set<String> partsThatDiffer(Fingerprint one, Fingerprint other) {
    Set<String> names = new TreeSet<>(Sets.union(one.parts().keySet(), other.parts().keySet()));
    names.removeIf(name -> Objects.equals(one.parts().get(name), other.parts().get(name)));
    return names.isEmpty() && !one.equals(other) ? Set.of("the whole") : names;
  }

  @ParameterizedTest
  @MethodSource("selfChanging")
  void aFunctionThatChangesWhatItReadsIsFoundOut(String source) throws Exception {
    Op op = (Op) Programs.subject(Programs.load(Programs.compile(folder, source)));
    Fingerprint first = Fingerprints.of(op);

    ((Op.Fn) op.body()).apply(1);

    assertThat(first.changedState()).isPresent();
  }

  @ParameterizedTest
  @MethodSource("beyondVouching")
  void someAreUncachedEvenIfPure(String source) throws Exception {
    String[] lines = source.split("\n", 2);
    Op op = (Op) Programs.subject(Programs.load(Programs.compile(folder, lines[1])));

    assertThat(Fingerprints.of(op.pure()).whyUncached().orElse("cached")).contains(lines[0]);
  }

  @Test
  void theVersionOfTheTimeZoneRulesCountsWhereAZoneIsUsed() throws Exception {
    String source =
        "static final Op OP = Op.of(x -> Instant.EPOCH«¦.atZone(ZoneId.of(\"Asia/Baku\"))»);";

    assertThat(Programs.fingerprint(Programs.compile(folder, Programs.before(source))).parts())
        .doesNotContainKey("time zone rules");
    assertThat(Programs.fingerprint(Programs.compile(folder, Programs.after(source))).parts())
        .containsKey("time zone rules");
  }

  static Stream<Named<String>> beyondVouching() {
    return Programs.cases(
        """
        # templates in a folder
        FileTemplateLoader, reads files
        static final freemarker.template.Configuration F = new freemarker.template.Configuration(freemarker.template.Configuration.VERSION_2_3_35);
        static void setUp() throws Exception { F.setDirectoryForTemplateLoading(new File(".")); }
        static final Op OP = Op.of(x -> F.getTemplate("t").toString());
        # a class that fails to initialise, on a path that need not be taken
        Main$Keys cannot be initialised
        static class Keys { static final int KEY = Integer.parseInt("none"); }
        static final Op OP = Op.of(x -> x > 100 ? Keys.KEY : 0);
        """);
  }

  static Stream<Named<String>> readers() {
    return Programs.cases(
        """
        # a file
        Files.readString ... in Main.read
        static String read(int x) throws Exception { return Files.readString(Path.of("a" + x)); }
        static final Op OP = Op.of(Main::read);
        # whether a file exists
        File.exists
        static final Op OP = Op.of(x -> new File("a").exists());
        # a method reference
        Files.isDirectory
        static final Op OP = Op.of(x -> Optional.of(Path.of("a")).filter(Files::isDirectory).isPresent());
        # a file that a constructor opens
        new Scanner
        static final Op OP = Op.of(x -> new Scanner(new File("a")).next());
        # a file that it writes
        new PrintWriter
        static final Op OP = Op.of(x -> { new PrintWriter("a").close(); return x; });
        # a socket
        URL.openStream
        static final Op OP = Op.of(x -> java.net.URI.create("a:b").toURL().openStream().read());
        # a URL that it makes, beside a resource's
        URL.openStream
        static final Op OP = Op.of(x -> (x > 0 ? Main.class.getResource("a") : new java.net.URL("file:a")).openStream().read());
        # a URL that it holds, beside a resource's
        URL.openStream
        static java.net.URL url;
        static void setUp() throws Exception { url = new java.net.URL("file:a"); }
        static final Op OP = Op.of(x -> (x > 0 ? Main.class.getResource("a") : url).openStream().read());
        # a URL that a library makes, beside a resource's
        URL.openStream
        static final Op OP = Op.of(x -> Main.class.getResource("a") + com.google.common.io.Resources.toString(new ObjectMapper().convertValue("file:a", java.net.URL.class), null));
        # an XML document, whose entities can name files
        DocumentBuilder.parse
        static final Op OP = Op.of(x -> javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(new byte[x])));
        # a stream of XML events
        XMLInputFactory.createXMLStreamReader
        static final Op OP = Op.of(x -> javax.xml.stream.XMLInputFactory.newInstance().createXMLStreamReader(new StringReader("")).next());
        # a stylesheet, which can import others
        TransformerFactory.newTransformer
        static final Op OP = Op.of(x -> javax.xml.transform.TransformerFactory.newInstance().newTransformer(new javax.xml.transform.dom.DOMSource()));
        # the count of a latch
        CountDownLatch.getCount
        static final CountDownLatch L = new CountDownLatch(2);
        static final Op OP = Op.of(x -> L.getCount());
        # the size of a pool
        ForkJoinPool.getParallelism
        static final ForkJoinPool POOL = new ForkJoinPool(2);
        static final Op OP = Op.of(x -> x / POOL.getParallelism());
        # a process
        ProcessBuilder.start
        static final Op OP = Op.of(x -> new ProcessBuilder("true").start().waitFor());
        # the standard input
        System.in
        static final Op OP = Op.of(x -> System.in.read());
        # the clock
        LocalDate.now
        static final Op OP = Op.of(x -> LocalDate.now().getYear());
        # a time that is logged and returned
        System.nanoTime
        static final Op OP = Op.of(x -> { long t = System.nanoTime(); System.out.println(t); return t; });
        # a time that decides the result
        System.currentTimeMillis
        static final Op OP = Op.of(x -> { if (System.currentTimeMillis() % 2 == 0) { x++; } return x; });
        # a time that ends a search
        System.nanoTime
        static final Op OP = Op.of(x -> { long end = System.nanoTime() + 9; int n = 0; while (System.nanoTime() < end) n++; return n; });
        # a time in a builder
        System.nanoTime
        static final Op OP = Op.of(x -> { StringBuilder b = new StringBuilder(); b.append(System.nanoTime()); return b.toString(); });
        # a time on a stream of its own
        System.nanoTime
        static final Op OP = Op.of(x -> { var b = new ByteArrayOutputStream(); new PrintStream(b).print(System.nanoTime()); return b.size(); });
        # a clock that it holds
        Main.CLOCK ... reads the world
        static final Clock CLOCK = Clock.systemUTC();
        static final Op OP = Op.of(x -> Instant.now(CLOCK));
        # random numbers
        new Random
        static final Op OP = Op.of(x -> new Random().nextInt());
        # random numbers that fill an array
        ThreadLocalRandom.current
        static final Op OP = Op.of(x -> { byte[] b = new byte[4]; ThreadLocalRandom.current().nextBytes(b); return b; });
        # random numbers that are summed in an adder
        Math.random
        static final Op OP = Op.of(x -> { DoubleAdder sum = new DoubleAdder(); sum.add(Math.random()); return sum.sum(); });
        # the clock and a file
        System.nanoTime ... Files.size
        static final Op OP = Op.of(x -> System.nanoTime() + Files.size(Path.of("a")));
        # a stopwatch in a result
        Stopwatch.createStarted
        static final Op OP = Op.of(x -> "took " + com.google.common.base.Stopwatch.createStarted());
        # a cipher that makes up its vector
        Cipher.init
        static final Op OP = Op.of(x -> { var c = javax.crypto.Cipher.getInstance("AES/GCM/NoPadding"); c.init(1, (java.security.Key) null); return c.getIV(); });
        # a shuffle
        Collections.shuffle
        static final Op OP = Op.of(x -> { var l = new ArrayList<>(List.of(1, 2)); Collections.shuffle(l); return l; });
        # a random source that it holds
        Main.R ... reads the world
        static final Random R = new Random(1);
        static final Op OP = Op.of(x -> R.nextInt());
        # a static that another operator sets and restores
        Main.mode ... change it back
        static int mode;
        static final Op OTHER = Op.of(x -> { mode = x; try { return x; } finally { mode = 0; } });
        static final Op OP = Op.of(x -> x * mode);
        # a stack that it pushes on and pops
        Main.OPEN ... change it back
        static final Deque<Integer> OPEN = new ArrayDeque<>();
        static final Op OP = Op.of(x -> { OPEN.push(x); try { return OPEN.size(); } finally { OPEN.pop(); } });
        # the level of a logger that it looks for
        Logger.isLoggable
        static final Op OP = Op.of(x -> System.getLogger("a").isLoggable(System.Logger.Level.DEBUG));
        # a level that decides what goes into a builder that it returns
        Logger.isLoggable
        static final Op OP = Op.of(x -> { var text = new StringBuilder(); if (System.getLogger("a").isLoggable(System.Logger.Level.DEBUG)) { text.append("x").append(x); } return text.toString(); });
        # the stacks of all threads
        Thread.getAllStackTraces
        static final Op OP = Op.of(x -> Thread.getAllStackTraces().size());
        # the handlers of a logger
        Logger.getHandlers
        static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("a");
        static final Op OP = Op.of(x -> LOG.getHandlers().length);
        # the context of a logger
        MDC.get
        static final Op OP = Op.of(x -> org.slf4j.MDC.get("user"));
        # a property whose class is any that the data names
        with a name from its data
        public static class A { @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) public Object any; }
        static final Op OP = Op.of(x -> new ObjectMapper().readValue("{}", A.class).any);
        # a document that may name any class
        with a name from its data
        static final Op OP = Op.of(x -> { var o = new org.yaml.snakeyaml.LoaderOptions(); o.setTagInspector(tag -> true); return new org.yaml.snakeyaml.Yaml(o).load("a"); });
        # a counter
        Main.NEXT ... counter
        static final AtomicInteger NEXT = new AtomicInteger();
        static final Op OP = Op.of(x -> NEXT.incrementAndGet());
        # a thread-local that the program sets
        Main.T ... its own thread
        static final ThreadLocal<String> T = new ThreadLocal<>();
        static void setUp() { T.set("a"); }
        static final Op OP = Op.of(x -> T.get());
        # a variable of any name
        System.getenv with a computed name
        static final Op OP = Op.of(x -> System.getenv(Integer.toString(x)));
        # a class of any name
        Class.forName with a computed name
        static final Op OP = Op.of(x -> Class.forName(Integer.toString(x)).getName());
        # native code
        the native method Main.f
        static native int f();
        static final Op OP = Op.of(x -> f());
        # an override that the JDK calls
        Instant.now
        static class A { public String toString() { return Instant.now().toString(); } }
        static final Op OP = Op.of(x -> List.of(new A()).toString());
        # a lambda that it holds
        Math.random
        static final DoubleSupplier F = Math::random;
        static final Op OP = Op.of(x -> F.getAsDouble());
        # a supplier that has not been asked yet
        Files.size
        static long size() { try { return Files.size(Path.of("a")); } catch (IOException e) { return 0; } }
        static final Supplier<Long> S = com.google.common.base.Suppliers.memoize(Main::size);
        static final Op OP = Op.of(x -> S.get());
        # the loader of a cache
        File.length
        static final com.github.benmanes.caffeine.cache.LoadingCache<Integer, Long> C =
            com.github.benmanes.caffeine.cache.Caffeine.newBuilder().maximumSize(9).build(k -> new File("a" + k).length());
        static final Op OP = Op.of(x -> C.get(x));
        # a getter that Jackson calls
        System.nanoTime
        public static class A { public long getTime() { return System.nanoTime(); } }
        static final Op OP = Op.of(x -> new ObjectMapper().writeValueAsString(new A()));
        # a file that Jackson reads
        ObjectMapper.readTree ... FileInputStream
        static final Op OP = Op.of(x -> new ObjectMapper().readTree(new File("a")).size());
        # a file that Guava reads
        can reach
        static final Op OP = Op.of(x -> com.google.common.io.Files.asByteSource(new File("a")).read());
        # a page that jsoup fetches
        can reach
        static final Op OP = Op.of(x -> org.jsoup.Jsoup.connect("a:b").get().title());
        # a database
        reads the world
        static final org.h2.jdbcx.JdbcDataSource DB = new org.h2.jdbcx.JdbcDataSource();
        static final Op OP = Op.of(x -> DB.getConnection().createStatement().execute("select 1"));
        # a template, which can ask for the time
        can reach
        static final freemarker.template.Configuration F = new freemarker.template.Configuration(freemarker.template.Configuration.VERSION_2_3_35);
        static final Op OP = Op.of(x -> { var w = new StringWriter(); new freemarker.template.Template("t", "${.now}", F).process(Map.of(), w); return w.toString(); });
        """);
  }

  static Stream<Named<String>> harmless() {
    return Programs.cases(
        """
        # printing, logging and sleeping
        static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Main.class);
        static final Op OP = Op.of(x -> { System.out.print(""); LOG.trace("{}", x); Thread.sleep(0); return x; });
        # a time that is only logged
        static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Main.class);
        static final Op OP = Op.of(x -> {
          long start = System.nanoTime();
          Instant began = Instant.now();
          long took = (System.nanoTime() - start) / 1000;
          LOG.trace("{} {} {}", took, Duration.between(began, Instant.now()).toMillis(), Thread.currentThread().getName());
          if (took > 1e12) { System.err.printf("slow: %d%n", took); }
          return x;
        });
        # a stopwatch
        static final Op OP = Op.of(x -> { var w = com.google.common.base.Stopwatch.createStarted(); System.getLogger("a").log(System.Logger.Level.TRACE, "" + w.elapsed()); return x; });
        # waiting in a loop
        static final Op OP = Op.of(x -> { long end = System.nanoTime() + 9; while (System.nanoTime() < end) { Thread.onSpinWait(); } return x; });
        # the count of a latch that is only printed
        static final CountDownLatch L = new CountDownLatch(2);
        static final Op OP = Op.of(x -> { if (L.getCount() > 2) { System.out.print(L.getCount()); } return x; });
        # seeded random numbers
        static final Op OP = Op.of(x -> new Random(x).nextInt());
        # a fixed clock
        static final Clock CLOCK = Clock.fixed(Instant.EPOCH, ZoneId.of("Europe/Paris"));
        static final Op OP = Op.of(x -> LocalDate.now(CLOCK).toString());
        # names of files
        static final Op OP = Op.of(x -> Path.of("a", "b").resolve(new File("c").getName()).toString());
        # a variable and a property through a method
        static String setting(String name) { return System.getenv().getOrDefault("APP_" + name, System.getProperty(name)); }
        static final Op OP = Op.of(x -> setting("A") + System.getenv("APP_" + x));
        # a file that a static was read from
        static final boolean HAS = new File("absent").exists();
        static final Op OP = Op.of(x -> HAS);
        # counts that are not read
        static int calls;
        static Op make(AtomicInteger runs, List<Integer> log) { return Op.of(x -> { calls++; runs.incrementAndGet(); log.add(x); return x; }); }
        static final Op OP = make(new AtomicInteger(), new ArrayList<>());
        # a service whose other methods read the world
        static class Service implements Runnable {
          final ObjectMapper mapper = new ObjectMapper();
          final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger(getClass());
          final javax.sql.DataSource db = new org.h2.jdbcx.JdbcDataSource();
          final Map<Integer, String> memo = new HashMap<>();
          public void run() { new File("absent").delete(); }
          public Object getConnection() throws Exception { return db.getConnection(); }
          Object json(int x) throws Exception { log.trace("a"); return mapper.writeValueAsString(memo.computeIfAbsent(x, y -> "" + y)); }
        }
        static final Op OP = Op.of(new Service()::json);
        # a pinned service with a data source
        static class Service {
          final org.h2.jdbcx.JdbcDataSource db = new org.h2.jdbcx.JdbcDataSource();
          final ObjectMapper mapper = new ObjectMapper();
          { db.setURL("jdbc:h2:mem:a"); }
          Object json(int x) throws Exception { return mapper.writeValueAsString(x); }
        }
        static final Op OP = Op.of(new Service()::json).version("1");
        # an interface with a method that is not called
        interface Rates { int of(int x); void save(); }
        static final Rates RATES = new Rates() { public int of(int x) { return x; } public void save() { new File("absent").delete(); } };
        static final Op OP = Op.of(x -> RATES.of(x));
        # formats of the JDK
        static final java.text.DecimalFormat N = new java.text.DecimalFormat("0.00");
        static final java.text.NumberFormat C = java.text.NumberFormat.getCurrencyInstance(Locale.US);
        static final java.text.SimpleDateFormat D = new java.text.SimpleDateFormat("yyyy MMM zzz");
        static final java.time.format.DateTimeFormatter T = java.time.format.DateTimeFormatter.ofPattern("EEE d MMM yyyy w z").withZone(ZoneId.of("Asia/Tokyo"));
        static final java.time.format.DateTimeFormatter I = java.time.format.DateTimeFormatter.ISO_DATE_TIME;
        static final ThreadLocal<java.text.Format> L = ThreadLocal.withInitial(() -> new java.text.DecimalFormat("0"));
        static final java.text.Collator O = java.text.Collator.getInstance(Locale.US);
        static final Op OP = Op.of(x -> N.format(x / 7.0) + C.format(1.5) + D.format(new Date(x)) + T.format(Instant.EPOCH)
            + I.parse("2020-01-01T00:00:00+01:00[Europe/Paris]") + L.get().format(x) + O.compare("a", "B"));
        # other objects of the JDK
        static final Base64.Encoder B = Base64.getUrlEncoder();
        static final Predicate<String> P = java.util.regex.Pattern.compile("a").asPredicate().negate();
        static final java.util.stream.Collector<CharSequence, ?, String> J = java.util.stream.Collectors.joining(",");
        static final ExecutorService POOL = ForkJoinPool.commonPool();
        static final Op OP = Op.of(x -> POOL.submit(() -> java.util.stream.Stream.of(B.encodeToString(new byte[x])).filter(P).collect(J)).get());
        # objects of the JDK that hold a cleaner, a file system or a cache
        static final Timer T = new Timer(true);
        static final Object C = java.lang.ref.Cleaner.create().register(T, () -> {});
        static final PathMatcher G = FileSystems.getDefault().getPathMatcher("glob:*.md");
        static final java.time.zone.ZoneRules Z = ZoneId.of("Europe/Paris").getRules();
        static final java.security.Key K = key();
        static java.security.Key key() { try { return java.security.KeyFactory.getInstance("RSA").generatePublic(
          new java.security.spec.RSAPublicKeySpec(java.math.BigInteger.TWO.pow(1023).setBit(0), java.math.BigInteger.valueOf(3))); } catch (Exception e) { throw new AssertionError(e); } }
        static final Op OP = Op.of(x -> { T.cancel(); return List.of(C != null, G.matches(Path.of("a")), Z.getOffset(Instant.ofEpochSecond(1L << 31)), K.getEncoded().length); });
        # a memo in an array
        static final long[] MEMO = new long[9];
        static long fib(int n) { if (MEMO[n] != 0) return MEMO[n]; long f = n < 3 ? 1 : fib(n - 1) + fib(n - 2); MEMO[n] = f; return f; }
        static final Op OP = Op.of(x -> fib(x + 5));
        # a memo whose key is made of all its parameters
        record Key(int a, String b) {}
        static final Map<Key, String> M = new HashMap<>();
        static final Map<String, List<String>> N = new HashMap<>();
        static final int[][] T = new int[3][3];
        static String f(int a, String b) { return M.computeIfAbsent(new Key(a, b), key -> b + a); }
        static List<String> g(Integer a, String b) { String key = a + "," + b; var l = N.get(key); if (l == null) { l = new ArrayList<>(); l.add(b.repeat(a)); N.put(key, l); } return l; }
        static int h(int i, int j) { if (T[i][j] == 0) { T[i][j] = i + j; } return T[i][j]; }
        static final Op OP = Op.of(x -> f(x, "a") + g(x, "b") + h(x, 2));
        # a memo that main seeds, and nothing else does meanwhile
        // lazy
        static final Map<Integer, Integer> M = new HashMap<>();
        public static void main(String[] args) { M.put(0, args[0].startsWith("a") ? 1 : 2); }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y * y));
        # a table that is made on first use
        // lazy
        static List<Integer> table;
        static List<Integer> table() { if (table == null) { table = List.of(1, 2); } return table; }
        static final Op OP = Op.of(x -> table().get(x));
        # a memo that the program uses too
        // lazy
        static final Map<Integer, Integer> M = new HashMap<>();
        static int square(int x) { return M.computeIfAbsent(x, y -> y * y); }
        static void setUp() { square(3); }
        static final Op OP = Op.of(x -> square(x));
        # a map that is filled before it is assigned
        // lazy
        static Map<Integer, Integer> table;
        static Map<Integer, Integer> table() { if (table == null) { var made = new HashMap<Integer, Integer>(); made.put(1, 2); table = made; } return table; }
        static final Op OP = Op.of(x -> table().get(x));
        # a test of a level around a call of its own
        static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Main.class);
        static String describe(int x) { return "x" + x; }
        static final Op OP = Op.of(x -> { if (LOG.isTraceEnabled()) { LOG.trace(describe(x)); } return x; });
        # a test of a level around text that is built as before Java 9
        static void note(System.Logger log, int x) { if (log.isLoggable(System.Logger.Level.TRACE)) { log.log(System.Logger.Level.TRACE, new StringBuilder().append("x").append(x).toString()); } }
        static final Op OP = Op.of(x -> { note(System.getLogger("a"), x); return x; });
        # a table that its initialiser fills by way of a method
        static final Map<Integer, Integer> M = new HashMap<>();
        static final int[] SQUARES = new int[3];
        static int size;
        private static void add(int x) { M.put(x, x); SQUARES[x] = x * x; size++; }
        static { add(1); List.of(2).forEach(x -> add(x)); }
        static final Op OP = Op.of(x -> M.get(x) + SQUARES[x] + size);
        # a table that an enum fills for its constants
        enum E { A, B; static final Map<Integer, E> ALL = new HashMap<>(); static { Arrays.stream(values()).forEach(e -> ALL.put(e.ordinal(), e)); } }
        static final Op OP = Op.of(x -> E.ALL.get(x));
        # a setting that main makes
        static int rate;
        static final List<String> WORDS = new ArrayList<>();
        static void configure(String[] args) { rate = args.length; Arrays.stream(args).forEach(it -> WORDS.add(it)); }
        public static void main(String[] args) { configure(args); }
        static final Op OP = Op.of(x -> x * rate + WORDS.size());
        # a digest
        static final Op OP = Op.of(x -> java.security.MessageDigest.getInstance("SHA-256").digest(new byte[x]));
        # a memoized supplier
        // lazy
        static final Supplier<String> S = com.google.common.base.Suppliers.memoize(() -> "a");
        static final Op OP = Op.of(x -> S.get());
        """);
  }

  static Stream<Named<String>> libraries() {
    return Programs.cases(
        """
        # Jackson
        public record A(@JsonProperty("n") int x, List<String> tags, Date when, UUID id, Map<String, B> more) {}
        public static class B { private int y; public int getY() { return y; } public void setY(int y) { this.y = y; } }
        static final ObjectMapper M = new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT).disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
        static final ObjectWriter W = M.writerFor(A.class);
        static final ObjectReader R = M.readerFor(A.class);
        static final JsonNode TREE = M.createObjectNode().put("a", 1);
        static final Op OP = Op.of(x -> {
          String json = W.writeValueAsString(new A(x, List.of("a"), new Date(0), new UUID(1, 2), Map.of("b", new B())));
          Map<String, Object> map = M.readValue(json, new com.fasterxml.jackson.core.type.TypeReference<Map<String, Object>>() {});
          return List.of(R.<A>readValue(json), M.readTree(json).toString(), M.convertValue(map, A.class), TREE.get("a").asInt());
        });
        # Gson
        public static class A { int x; Date when = new Date(0); }
        static final com.google.gson.Gson G = new com.google.gson.GsonBuilder().setPrettyPrinting().create();
        static final Op OP = Op.of(x -> G.toJson(new A()) + G.fromJson("{x: 1}", A.class).x);
        # Guava
        static final com.google.common.base.Splitter S = com.google.common.base.Splitter.on(',').trimResults();
        static final Map<String, Integer> M = com.google.common.collect.ImmutableMap.of("a", 1, "b", 2);
        static final com.google.common.collect.Multimap<String, Integer> U = com.google.common.collect.ImmutableListMultimap.of("a", 1);
        static final Op OP = Op.of(x -> com.google.common.base.Joiner.on("").join(S.splitToList("a, b")) + M.keySet() + U.entries() + U.asMap()
            + com.google.common.hash.Hashing.sha256().hashInt(x) + com.google.common.collect.Lists.partition(List.of(1, 2), 1));
        # caches
        static final com.github.benmanes.caffeine.cache.LoadingCache<Integer, Integer> A =
            com.github.benmanes.caffeine.cache.Caffeine.newBuilder().expireAfterWrite(Duration.ofHours(1)).build(k -> k + 1);
        static final com.google.common.cache.LoadingCache<Integer, Integer> B =
            com.google.common.cache.CacheBuilder.newBuilder().maximumSize(9).build(com.google.common.cache.CacheLoader.from(k -> k + 2));
        static final com.google.common.cache.Cache<Integer, Integer> C = com.google.common.cache.CacheBuilder.newBuilder().build();
        static final Op OP = Op.of(x -> A.get(x) + B.get(x) + C.get(x, () -> 3));
        # Typesafe Config
        static final com.typesafe.config.Config C = com.typesafe.config.ConfigFactory.parseString("a { b = 1, c = 2s }").resolve();
        static final Op OP = Op.of(x -> C.getInt("a.b") + C.getConfig("a").getDuration("c").toString());
        # commonmark
        static final org.commonmark.parser.Parser P = org.commonmark.parser.Parser.builder().build();
        static final org.commonmark.renderer.html.HtmlRenderer H = org.commonmark.renderer.html.HtmlRenderer.builder().build();
        static final Op OP = Op.of(x -> H.render(P.parse("a *b* &amp; [c](d)")));
        # SnakeYAML
        static final Op OP = Op.of(x -> new org.yaml.snakeyaml.Yaml().dump(new org.yaml.snakeyaml.Yaml().load("{a: 1, b: 2020-01-02T03:04:05Z}")));
        # jsoup
        static final Op OP = Op.of(x -> org.jsoup.Jsoup.parse("<p>a</p>").select("p").text());
        # FreeMarker, vouched for
        public record Page(String name) { public String url() { return "/" + name; } }
        static final freemarker.template.Configuration F = new freemarker.template.Configuration(freemarker.template.Configuration.VERSION_2_3_35);
        static { var l = new freemarker.cache.StringTemplateLoader(); l.putTemplate("t", "${p.url} ${1.5} ${p.name?upper_case}"); F.setTemplateLoader(l); }
        static final Op OP = Op.of(x -> { var w = new StringWriter(); F.getTemplate("t").process(Map.of("p", new Page("a")), w); return w.toString(); }).pure();
        # protobuf
        static final Op OP = Op.of(x -> com.google.protobuf.Timestamp.parseFrom(com.google.protobuf.Timestamp.newBuilder().setSeconds(x).build().toByteArray()).getSeconds());
        """);
  }

  static Stream<Named<String>> selfChanging() {
    return Programs.cases(
        """
        # a number
        static int next;
        static final Op OP = Op.of(x -> next++);
        # a set of what it has seen
        static final Set<Integer> SEEN = new HashSet<>();
        static final Op OP = Op.of(x -> SEEN.add(x));
        # a log that another operator reads
        static final List<Integer> WARNINGS = new ArrayList<>();
        static final Op COUNT = Op.of(x -> WARNINGS.size());
        static final Op OP = Op.of(x -> { WARNINGS.add(x); return x; });
        # a map of what it has seen
        static final Map<Integer, Boolean> SEEN = new HashMap<>();
        static final Op OP = Op.of(x -> SEEN.putIfAbsent(x, true) == null);
        # counts in a map
        static final Map<Integer, Integer> N = new HashMap<>();
        static final Op OP = Op.of(x -> { int n = N.getOrDefault(x, 0) + 1; N.put(x, n); return n; });
        # numbers in the order of asking
        static final Map<Integer, Integer> IDS = new HashMap<>();
        static final Op OP = Op.of(x -> IDS.computeIfAbsent(x, y -> IDS.size()));
        # a memo whose key lacks a parameter
        static final Map<String, Integer> M = new HashMap<>();
        static int size(String name, int text) { return M.computeIfAbsent(name, key -> 2 * text); }
        static final Op OP = Op.of(x -> size("a", x));
        # a memo whose key is a part of its parameter
        record Page(String name, int text) {}
        static final Map<String, String> M = new HashMap<>();
        static String render(Page page) { String html = M.get(page.name()); if (html == null) { html = "p" + page.text(); M.put(page.name(), html); } return html; }
        static final Op OP = Op.of(x -> render(new Page("a", x)));
        # a memo whose values it changes
        static class Ids { int next; int next() { return next++; } }
        static final Map<Integer, Ids> M = new HashMap<>();
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> new Ids()).next());
        # a memo that main fills while a task runs
        static final Map<Integer, Integer> M = new ConcurrentHashMap<>();
        public static void main(String[] args) { ForkJoinPool.commonPool().submit(() -> 1); M.put(1, 2); }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y));
        # a cache that a framework's thread can fill
        static final com.github.benmanes.caffeine.cache.Cache<Integer, Integer> C = com.github.benmanes.caffeine.cache.Caffeine.newBuilder().build();
        public void onRequest(int price) { C.put(1, price); }
        static final Op OP = Op.of(x -> C.get(x, y -> y));
        # a lazy field that another class assigns
        static class Rates { static Integer rate; static int get() { if (rate == null) rate = 1; return rate; } }
        static final Op OP = Op.of(x -> { Rates.rate = x; return Rates.get(); });
        # a lazy field of an object that another class assigns
        static class Rates { private Integer rate; int get() { if (rate == null) rate = 1; return rate; } }
        static final Rates R = new Rates();
        static final Op OP = Op.of(x -> { R.rate = x; return R.get(); });
        # a lazy field that two methods fill
        static String rate;
        static String low() { if (rate == null) rate = "low"; return rate; }
        static String high() { if (rate == null) rate = "high"; return rate; }
        static final Op OP = Op.of(x -> x > 0 ? low() : high());
        # a lazy field that is made from a parameter
        record Rate(int n) {}
        static Rate rate;
        static final Op OP = Op.of(x -> { if (rate == null) rate = new Rate(x); return rate; });
        # a lazy field whose value a parameter chooses
        static String rate;
        static final Op OP = Op.of(x -> { if (rate == null) rate = x > 0 ? "low" : "high"; return rate; });
        # a lazy field that it also reads unfilled
        static String rate;
        static String get() { if (rate == null) rate = "low"; return rate; }
        static final Op OP = Op.of(x -> x > 0 ? get() : String.valueOf(rate));
        # a lazy list that it adds to
        static List<Integer> seen;
        static List<Integer> seen() { if (seen == null) seen = new ArrayList<>(); return seen; }
        static final Op OP = Op.of(x -> { seen().add(x); return seen().size(); });
        # a lazy singleton that another operator changes
        static class Rates { static Rates it; int rate; static Rates get() { if (it == null) it = new Rates(); return it; } }
        static final Op OTHER = Op.of(x -> Rates.get().rate = x);
        static final Op OP = Op.of(x -> Rates.get().rate);
        # a memo that other code is handed
        static final Map<Integer, Integer> M = new ConcurrentHashMap<>();
        static Map<Integer, Integer> memo() { return M; }
        static final Op OP = Op.of(x -> M.computeIfAbsent(x, y -> y));
        # a cache that it captures, which its maker can fill
        static Op make(com.google.common.cache.Cache<Integer, Integer> cache) { return Op.of(x -> cache.get(x, () -> 1)); }
        static final Op OP = make(com.google.common.cache.CacheBuilder.newBuilder().build());
        # a static memo whose entries depend on an instance
        static final Map<Integer, Integer> M = new HashMap<>();
        int rate = 2;
        int price(int x) { return M.computeIfAbsent(x, y -> y * rate); }
        static final Op OP = Op.of(new Main()::price);
        # the last argument
        static Integer last;
        static final Op OP = Op.of(x -> { Integer before = last; if (before == null) { last = x; } return before; });
        # a singleton that is made on first use and then changed
        static class Ids { static Ids it; int next; static Ids get() { if (it == null) it = new Ids(); return it; } }
        static final Op OP = Op.of(x -> Ids.get().next++);
        # a library's object
        static final com.fasterxml.jackson.databind.node.ArrayNode A = new ObjectMapper().createArrayNode();
        static final Op OP = Op.of(x -> A.add(x).size());
        """);
  }
}
