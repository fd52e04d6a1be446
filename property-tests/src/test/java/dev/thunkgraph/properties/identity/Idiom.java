package dev.thunkgraph.properties.identity;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A way in which ordinary Java comes by a number. In its texts, {@code #} is a suffix that no other
 * use of an idiom has, and {@code $K} is the number if it stands in code.
 *
 * @param input where the number stands, and so what an edit changes
 * @param readsWorld whether an operator that uses it may be uncached
 * @param sections by name: members of the classes {@code app}, {@code core} and {@code lib},
 *     statements that {@code main} runs, and {@code use}, an expression that the operator works out
 */
record Idiom(String name, Input input, boolean readsWorld, Map<String, String> sections) {
  enum Input {
    CODE,
    FILE,
    RESOURCE,
    VARIABLE,
    PROPERTY,
    /** The locale and the time zone, which all cases of a program share. */
    DEFAULTS
  }

  private static final String TEXT =
      """
      * a constant in a method | CODE
      app: static int f#(int x) { return x + $K; }
      use: f#(x)
      * a constant in another module | CODE
      core: public static int f#() { return $K; }
      use: CORE.f#()
      * a constant in a library | CODE
      lib: public static int f#() { return $K; }
      use: LIB.f#()
      * a lambda in a table | CODE
      app: static final Map<String, IntUnaryOperator> T# = Map.of("a", y -> y * $K, "b", y -> -y);
      use: T#.get("a").applyAsInt(x)
      * a function that main chooses | FILE
      app: static IntSupplier f#;
      main: f# = Inputs.file("#", round) % 2 == 0 ? () -> 0 : () -> 1;
      use: f#.getAsInt()
      * a static that main assigns | FILE
      app: static int n#;
      main: n# = Inputs.file("#", round);
      use: n#
      * a map that main fills | FILE
      app: static final Map<String, Integer> M# = new HashMap<>();
      main: M#.put("k", Inputs.file("#", round));
      use: M#.get("k")
      * a singleton in another module | FILE
      core: public static class S# { static final S# IT = new S#(); private int n; public static S# get() { return IT; } public int n() { return n; } public void set(int m) { n = m; } }
      main: CORE.S#.get().set(Inputs.file("#", round));
      use: CORE.S#.get().n()
      * a singleton that is made on first use | FILE
      core: public static class L# { static L# it; public int n; public static L# get() { if (it == null) { it = new L#(); } return it; } }
      main: CORE.L#.get().n = Inputs.file("#", round);
      use: CORE.L#.get().n
      * a library's static setting | FILE
      lib: private static int n#; public static void set#(int n) { n# = n; } public static int get#() { return n#; }
      main: LIB.set#(Inputs.file("#", round));
      use: LIB.get#()
      * a library's registry | FILE
      lib: private static final Map<String, Integer> R# = new HashMap<>(); public static void put#(String k, int n) { R#.put(k, n); } public static int get#(String k) { return R#.get(k); }
      main: LIB.put#("k", Inputs.file("#", round));
      use: LIB.get#("k")
      * a library's singleton | FILE
      lib: public static final class D# { private static final D# IT = new D#(); private int n; public static D# get() { return IT; } public void set(int m) { n = m; } int n() { return n; } } public static int get#() { return D#.get().n(); }
      main: LIB.D#.get().set(Inputs.file("#", round));
      use: LIB.get#()
      * a library's object that main configures | FILE
      lib: public static class O# { private final List<Integer> all = new ArrayList<>(); public O# add(int n) { all.add(n); return this; } public String show() { return all.toString(); } }
      app: static final LIB.O# O# = new LIB.O#();
      main: O#.add(Inputs.file("#", round));
      use: O#.show()
      * a format that main configures | FILE
      app: static final java.text.DecimalFormat F# = new java.text.DecimalFormat("0");
      main: F#.setMinimumIntegerDigits(Inputs.file("#", round));
      use: F#.format(x)
      * a static JsonNode | FILE
      app: static final JsonNode J# = Inputs.json("#");
      use: J#.get("n").asInt()
      * a mapper that main configures | FILE
      app: static final ObjectMapper M# = new ObjectMapper();
      main: M#.configure(SerializationFeature.INDENT_OUTPUT, Inputs.file("#", round) % 2 == 0);
      use: M#.writeValueAsString(List.of(x)).length()
      * a getter that Jackson finds | CODE
      app: public static class B# { public int getN() { return $K; } } static final ObjectMapper M# = new ObjectMapper();
      use: M#.writeValueAsString(new B#())
      * an annotation that Jackson reads | CODE
      app: public record A#(@com.fasterxml.jackson.annotation.JsonProperty("n$K") int n) {} static final ObjectMapper M# = new ObjectMapper();
      use: M#.writeValueAsString(new A#(x))
      * a method that a library finds by name | CODE
      lib: public static Object call#(Object o, String name) throws Exception { return o.getClass().getMethod(name).invoke(o); }
      app: public static class N# { public int twice() { return 2 * $K; } }
      use: LIB.call#(new N#(), "twice")
      * Typesafe Config | PROPERTY
      app: static final com.typesafe.config.Config C# = com.typesafe.config.ConfigFactory.load().getConfig("p#");
      use: C#.getInt("n")
      * a memoized supplier of a constant | CODE
      app: static final Supplier<Integer> S# = com.google.common.base.Suppliers.memoize(() -> $K);
      use: S#.get()
      * a memoized supplier of a file | FILE | world
      app: static final Supplier<Integer> S# = com.google.common.base.Suppliers.memoize(() -> Inputs.file("#", 0));
      use: S#.get()
      * a memo table | CODE
      app: static final Map<Integer, Integer> M# = new java.util.concurrent.ConcurrentHashMap<>();
      use: M#.computeIfAbsent(x, y -> y + $K)
      * a file | FILE | world
      use: Inputs.file("#", 0)
      * a file that a library reads | FILE | world
      lib: public static String read#(String name) throws Exception { return new String(new java.io.FileInputStream(name).readAllBytes()); }
      use: LIB.read#("#.txt")
      * a file through Outside | FILE
      use: (Main.isDirect() ? Inputs.DIRECT.get("#") : new String(Outside.read(java.nio.file.Path.of("#.txt")).orElseThrow()))
      main: Inputs.DIRECT.put("#", "" + Inputs.file("#", 0));
      * a variable | VARIABLE
      use: System.getenv("V#")
      * a variable by way of a method | VARIABLE
      core: public static String env#(String name) { return System.getenv("V" + name); }
      use: CORE.env#("#")
      * a variable that a library reads | VARIABLE
      lib: private static final String V# = System.getenv("V#"); public static String get#() { return V#; }
      use: LIB.get#()
      * a variable of a computed name | VARIABLE | world
      use: System.getenv(new StringBuilder("V#").reverse().reverse().toString().trim())
      * a property | PROPERTY
      use: Integer.getInteger("p#.n")
      * a property that main sets | FILE
      main: System.setProperty("q#", "" + Inputs.file("#", round));
      use: System.getProperty("q#")
      * a resource | RESOURCE
      use: new String(Main.class.getResourceAsStream("/data/#.txt").readAllBytes())
      * a resource of a computed name | RESOURCE
      app: static String r#(int x) throws Exception { return new String(Main.class.getResourceAsStream("/data/#" + (x < 0 ? x : "") + ".txt").readAllBytes()); }
      use: r#(x)
      * a resource in a static | RESOURCE
      app: static final String R# = Inputs.resource("/data/#.txt");
      use: R#
      * the locale | DEFAULTS
      use: String.format("%.1f", x / 2.0)
      * the time zone | DEFAULTS
      use: java.time.Instant.EPOCH.atZone(java.time.ZoneId.systemDefault()).getHour()
      * a constant beside logging and timing | CODE
      app: static int t#(int x) { long t = System.nanoTime(); System.getLogger("a").log(System.Logger.Level.TRACE, "took " + (System.nanoTime() - t)); return $K; }
      use: t#(x)
      * a counter | CODE | world
      app: static int next# = $K;
      use: next#++
      """;

  static final List<Idiom> ALL =
      Stream.of(TEXT.split("(?m)^\\* ", -1)).skip(1).map(Idiom::parse).toList();

  private static Idiom parse(String block) {
    List<String> lines = block.lines().toList();
    String[] head = lines.get(0).split(" \\| ", -1);
    Map<String, String> sections = new HashMap<>();
    for (String line : lines.subList(1, lines.size())) {
      sections.put(line.split(": ", 2)[0], line.split(": ", 2)[1]);
    }
    return new Idiom(head[0], Input.valueOf(head[1]), head.length > 2, sections);
  }
}
