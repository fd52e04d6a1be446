package dev.thunkgraph.hashing.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Edits that reach an operator by way of a jar. A line that starts with {@code >} stands outside
 * {@code Main}. The classes {@code Lib...} go into one jar, and {@code Other...} into a second with
 * all in META-INF. A comment {@code // FILE: TEXT} is a resource.
 */
class LibraryEditsTest {
  private static final Pattern RESOURCE = Pattern.compile("// (\\S+): (.*)");

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("edits")
  void changesTheIdentity(String source) throws Exception {
    Path[] before = build(Programs.before(source));
    assertThat(Programs.fingerprint(before))
        .isEqualTo(Programs.fingerprint(before))
        .isNotEqualTo(Programs.fingerprint(build(Programs.after(source))));
  }

  @Test
  void theMemoTableOfALibraryWithoutSettingsDoesNotCount() throws Exception {
    String source =
        """
        > class Lib { private static final Map<Integer, Integer> M = new HashMap<>();
        >   static int square(int x) { return M.computeIfAbsent(x, y -> y * y); } }
        static void setUp() { Lib.square(«1¦2»); }
        static final Op OP = Op.of(x -> Lib.square(x));
        """;

    assertThat(Programs.fingerprint(build(Programs.before(source))))
        .isEqualTo(Programs.fingerprint(build(Programs.after(source))));
  }

  private Path[] build(String source) throws Exception {
    String main = Programs.main(source.replaceAll("(?m)^>.*", ""));
    Path classes = Programs.compileSource(folder, main + source.replaceAll("(?m)^(>|.*)", ""));
    for (Matcher resource = RESOURCE.matcher(source); resource.find(); ) {
      Path file = classes.resolve(resource.group(1));
      Files.createDirectories(file.getParent());
      Files.writeString(file, resource.group(2));
    }
    return new Path[] {
      classes,
      Programs.moveToJar(classes, "Lib", "lib.jar"),
      Programs.moveToJar(classes, "Other|META-INF", "other.jar")
    };
  }

  static Stream<Named<String>> edits() {
    return Programs.cases(
        """
        # a resource that a library loads for it
        // words1: «a¦b»
        > interface Lib { static Object load(String name) { return Lib.class.getResource(name); } }
        static final Op OP = Op.of(x -> Lib.load("words" + x));
        # a resource of another jar that a library loads for it
        // META-INF/words.txt: «a¦b»
        > interface Lib { static Object load(String name) { return Lib.class.getResource(name); } }
        static final Op OP = Op.of(x -> Lib.load("/META-INF/words.txt"));
        # a class that a library loads by name
        public static class Plugin { public String toString() { return "«a¦b»"; } }
        > interface Lib { static Object make(String name) throws Exception { return Class.forName(name).newInstance(); } }
        static final Op OP = Op.of(x -> Lib.make("Main$Plugin"));
        # an annotation that a library reads
        > @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface LibName { String value(); }
        @LibName("«a¦b»") static class A {}
        > interface Lib { static String name(Class<?> type) { return type.getAnnotation(LibName.class).value(); } }
        static final Op OP = Op.of(x -> Lib.name(A.class));
        # a method that a library finds in an argument
        record A(int x) { public int twice() { return «2¦3» * x; } }
        > interface Lib { static Object show(Object o) throws Exception { return o.getClass().getMethod("twice").invoke(o); } }
        static final Op OP = Op.of(x -> Lib.show((A) (Object) x));
        # the name of a parameter
        public static class Pay { public Pay(long «debit, long credit¦credit, long debit») {} }
        > interface Lib { static Object names(Class<?> c) { return c.getConstructors()[0].getParameters(); } }
        static final Op OP = Op.of(x -> Lib.names(Pay.class));
        # an annotation on a type
        > @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE_USE) @interface LibMax { int value(); }
        static class A { List<@LibMax(«1¦2») Integer> all; }
        > interface Lib { static Object read(Class<?> c) { return c.getDeclaredFields()[0].getAnnotatedType(); } }
        static final Op OP = Op.of(x -> Lib.read(A.class));
        # a method of a record that only arrives in an argument
        public record Page(String slug) { public String url() { return "«/posts/¦/blog/»" + slug; } }
        > interface Lib { static Object get(Object o, String name) throws Exception { return o.getClass().getMethod(name).invoke(o); } }
        interface Render extends Serializable { Object of(Map<String, Object> model) throws Exception; }
        static final Op OP = new Op("op", (Render) model -> Lib.get(model.get("page"), "url"), Optional.empty(), false);
        # a static that is read by a class which only JSON names
        @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) public interface Shape { int area(); }
        public static class Square implements Shape { public int area() { return scale; } }
        static int scale;
        static void setUp() { scale = Integer.getInteger("absent", «1¦2»); }
        static final Op OP = Op.of(x -> new ObjectMapper().readValue("", Shape.class).area());
        # a field of a held object that only a library reads
        static class Bean { public int n = Integer.parseInt("«1¦2»"); }
        static final Bean BEAN = new Bean();
        > interface Lib { static Object read(Object o) throws Exception { return o.getClass().getField("n").get(o); } }
        static final Op OP = Op.of(x -> Lib.read(BEAN));
        # what a cache of a library was given
        static final com.google.common.cache.Cache<Integer, Integer> C = com.google.common.cache.CacheBuilder.newBuilder().build();
        static void setUp() { C.put(1, «1¦2»); }
        static final Op OP = Op.of(x -> C.getIfPresent(x));
        # what a captured cache was given
        static Op make() { var c = com.github.benmanes.caffeine.cache.Caffeine.newBuilder().<Integer, Integer>build(); c.put(1, «1¦2»); return Op.of(x -> c.getIfPresent(x)); }
        static final Op OP = make();
        # a library's singleton behind an interface
        > interface LibRate { int get(); void set(int n); }
        > class Lib implements LibRate { private int n; private static final LibRate IT = make(); static LibRate make() { return new Lib(); }
        >   static LibRate it() { return IT; } public int get() { return n; } public void set(int m) { n = m; } }
        static void setUp() { Lib.it().set(«1¦2»); }
        static final Op OP = Op.of(x -> Lib.it().get());
        # a library's format
        > class Lib { private static final java.text.DecimalFormat F = new java.text.DecimalFormat();
        >   static void digits(int n) { F.setMinimumIntegerDigits(n); } static String show(int x) { return F.format(x); } }
        static void setUp() { Lib.digits(«1¦2»); }
        static final Op OP = Op.of(x -> Lib.show(x));
        # a library's memo table that was filled under another setting
        > class Lib { private static int rate; private static final Map<Integer, Integer> M = new HashMap<>();
        >   static void rate(int n) { rate = n; } static int price(int x) { return M.computeIfAbsent(x, y -> y * rate); } }
        static void setUp() { Lib.rate(«1¦2»); Lib.price(7); Lib.rate(3); }
        static final Op OP = Op.of(x -> Lib.price(x));
        # the level of a library's static logger
        > class Lib { private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("library");
        >   static String show() { return LOG.isLoggable(java.util.logging.Level.FINE) ? "long" : "short"; } }
        static void setUp() { Lib.show(); java.util.logging.Logger.getLogger("library").setLevel(java.util.logging.Level.«INFO¦FINE»); }
        static final Op OP = Op.of(x -> Lib.show());
        # a library's public array
        > class Lib { public static final int[] RATES = {0}; static int get() { return RATES[0]; } }
        static void setUp() { Lib.RATES[0] = «1¦2»; }
        static final Op OP = Op.of(x -> Lib.get());
        # a library's registry that gives the former entry
        > class Lib { private static final Map<String, Integer> M = new HashMap<>();
        >   static Integer put(String k, int v) { Integer old = M.get(k); M.put(k, v); return old; } static int get() { return M.get("a"); } }
        static void setUp() { Lib.put("a", «1¦2»); }
        static final Op OP = Op.of(x -> Lib.get());
        # the time zone of Jackson's date format
        static final ObjectMapper M = new ObjectMapper().setDateFormat(new com.fasterxml.jackson.databind.util.StdDateFormat().withTimeZone(TimeZone.getTimeZone("GMT+«1¦2»")));
        static final Op OP = Op.of(x -> M.getDateFormat());
        # a setting that is named like a hash code
        static class Hasher { int hashRounds; Hasher(int n) { hashRounds = n; } int rounds() { if (hashRounds <= 0) hashRounds = 10; return hashRounds; } }
        static final Hasher H = new Hasher(«1¦2»);
        static final Op OP = Op.of(x -> H.rounds());
        # the salt in a digest
        static java.security.MessageDigest digest;
        static void setUp() throws Exception { digest = java.security.MessageDigest.getInstance("SHA-256"); digest.update((byte) «1¦2»); }
        static final Op OP = Op.of(x -> digest.clone());
        # the version in a manifest
        // META-INF/MANIFEST.MF: Implementation-Version: «1¦2»
        static final Op OP = Op.of(x -> Main.class.getPackage().getImplementationVersion());
        # the loader of a cache
        static final com.github.benmanes.caffeine.cache.LoadingCache<Integer, Integer> C = com.github.benmanes.caffeine.cache.Caffeine.newBuilder().build(k -> «1¦2»);
        static final Op OP = Op.of(x -> C.get(x));
        # the address of a pinned service's database
        static Op make(javax.sql.DataSource db) { return Op.of(x -> db.getConnection()).version("1"); }
        static final Op OP = make(open());
        static javax.sql.DataSource open() { var db = new org.h2.jdbcx.JdbcDataSource(); db.setURL("jdbc:h2:mem:«a¦b»"); return db; }
        # a provider that the JDK finds
        // META-INF/services/javax.xml.transform.TransformerFactory: Other
        > class Other { int version() { return «1¦2»; } }
        static final Op OP = Op.of(x -> javax.xml.transform.TransformerFactory.newInstance());
        # the default of a library's map
        > class Lib extends HashMap<String, Integer> { final int n; Lib(int n) { this.n = n; } public Integer get(Object k) { return n; } }
        static final Map<String, Integer> M = new Lib(«1¦2»);
        static final Op OP = Op.of(x -> M.get("a"));
        # the order of a library's set
        > class Lib extends AbstractSet<Integer> { final List<Integer> l; Lib(Integer... l) { this.l = List.of(l); }
        >   public int size() { return l.size(); } public Iterator<Integer> iterator() { return l.iterator(); } }
        static Op make(Set<Integer> s) { return Op.of(x -> s.toString()); }
        static final Op OP = make(new Lib(«1, 2¦2, 1»));
        # what a static block passes to a library
        > class Lib { static int scale; static void set(int n) { scale = n; } static int get() { return scale; } }
        static final int SCALE = Integer.parseInt("«1¦2»");
        static { Lib.set(SCALE); }
        static final Op OP = Op.of(x -> Lib.get());
        # a setup in another jar of the program
        public static final java.text.NumberFormat F = new java.text.DecimalFormat();
        > class Other { static void start() { Main.F.setMaximumFractionDigits(«1¦2»); } }
        static void setUp() { Other.start(); }
        static final Op OP = Op.of(x -> F.format(x / 7.0));
        """);
  }
}
