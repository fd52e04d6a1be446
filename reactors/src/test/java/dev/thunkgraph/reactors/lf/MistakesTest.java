package dev.thunkgraph.reactors.lf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** In each program a {@code §} marks the place that the message must start with. */
class MistakesTest extends Workbench {
  private static final String TABLE =
      """
      §                                                            | starts with 'target Java', but the file ends
      §main reactor {}                                             | starts with 'target Java', but found 'main'
      target §C { threading: false } main reactor { state x: int* } | the target C is not supported
      target Java { timeout: §5 }                                  | timeout is a time
      ~ main reactor { a = new[§widthof(b.x)] A() }                | 'widthof' is not supported
      ~ main reactor { a = new[§] A() }                            | the inferred width '[]' is not supported
      target Java { §cargo-features: ["a"] }                       | the target property cargo-features is not supported
      target Java { workers: §many }                               | workers is a number
      target Java { logging: debug timeout§: 5 s }                 | expected
      ~ §realtime reactor A {}                                     | 'realtime' is not supported
      ~ main reactor { a.x -> a.y §serializer "proto" }            | 'serializer' is not supported
      ~ main reactor { §@transient a = new A() }                   | the attribute @transient is not supported
      ~ main reactor { §reaction r(startup) }                      | a reaction without a body is not supported
      ~ main reactor { §reaction r(startup) -> a; timer t }        | a reaction without a body is not supported
      ~ main reactor { reaction(a.x §as y) {= =} }                 | an alias after 'as' is not supported
      ~ main reactor { reaction(§interleaved(a.x)) {= =} }         | 'interleaved' outside a connection is not supported
      ~ main reactor { state x: int§* }                            | a type with '*', '::' or a length is not supported
      ~ main reactor { state x: int[§3] }                          | a type with '*', '::' or a length is not supported
      ~ main reactor { state x: std§::string }                     | a type with '*', '::' or a length is not supported
      ~ main reactor { state §x = {= 1 =} }                        | leaving out the type of x is not supported
      ~ main reactor { timer t(§never) }                           | never is earlier than every time
      ~ main reactor { §@version("1") timer t }                    | @version stands before a reactor
      ~ §@version(1) main reactor {}                               | @version takes a string
      ~ @native({= null =}) reactor A { @depends_on(§x) output o } | A has no input x
      ~ @native({= null =}) reactor A {} reactor §B extends A {}   | B extends the native class A
      ~ main §reactor { output o watchdog w(1 s) -> o {= =} }      | the handler of w cannot affect o
      ~ import A from §<pack/A.lf>                                 | an import from a <package> is not supported
      ~ main reactor { timer t(0, 1 s §}                           | expected ')', but found '}'
      ~ main reactor { state x: int = §}                           | expected a value
      ~ main reactor { a = §A() }                                  | expected 'new', but found 'A'
      ~ main reactor { §3 }                                        | expected a port, state, timer
      ~ main reactor { state s: String = §“a” }                    | found the character U+201C
      ~ main reactor { reaction(startup) §{= f(); } }              | this '{=' is never closed
      ~ §/* main reactor {}                                        | this comment is never closed
      ~ main reactor {§                                            | but the file ends
      ~ main reactor { timer t(§5) }                               | a whole number and a unit
      ~ main reactor { timer t(§1.5 s) }                           | a time is a whole number
      ~ main reactor { timer t(1 §millis) }                        | 'millis' is no unit of time
      ~ main reactor { timer t(§99999 weeks) }                     | at most 292 years
      ~ main reactor { timer t(§period) }                          | Main has no parameter period
      ~ main reactor { state §class: int }                         | 'class' is reserved
      ~ main reactor { timer t state §t: int }                     | Main already has a member t, from Main.lf:2:22
      ~ main reactor { action a(0, 0, §"skip") }                   | the policy must be
      ~ main reactor { reaction(§tick) {= =} }                     | Main declares nothing named tick
      ~ main reactor { §reaction() {= =} }                         | a reaction needs a trigger
      ~ reactor A { output o reaction(§o) {= =} }                  | o cannot be read
      ~ reactor A { input i reaction(i) -> §i {= =} }              | i cannot be an effect
      ~ reactor A {} main reactor { reaction(startup) -> §A {= =} } | only a mutation can create
      ~ main reactor { a = new §A() }                              | there is no reactor class A
      ~ reactor A {} reactor §A {}                                 | there already is a reactor class A
      ~ reactor A {} main reactor { a = new A(§n = 1) }            | A has no parameter n
      ~ reactor A(n: int) {} main reactor { §a = new A() }         | has no default, so it needs an argument
      ~ reactor A {} main reactor { a = new A() a.§x -> a.y }      | A has no port x
      ~ reactor A<T> {} main reactor { a = new §A() }              | A takes 1 type argument, not 0
      ~ reactor A extends B {} reactor B extends §A {}             | A extends itself
      ~ reactor A<T> { a = new §A<Map<T, T>>() } main reactor { a = new A<int>() } | grows beyond 100 names
      ~ main reactor { mode M { §input i } }                       | a mode cannot hold a port
      ~ main §reactor { mode M {} }                                | none of its modes [M] is the initial one
      ~ reactor A { input i: int output o: long §i -> o } main reactor { a = new A() } | i carries java.lang.Integer
      ~ reactor A { input i: List<Long> output o: List<String> §i -> o } | i carries List<Long>, but is connected to o
      ~ import A from §"Absent.lf"                                 | there is no file Absent.lf
      ~ import A from §"Main.lf"                                   | the imports form a cycle: Main.lf -> Main.lf
      ~ main reactor { state s: List<§Strin> }                     | cannot find symbol: class Strin
      ~ main reactor { state n: int = §"one" }                     | String cannot be converted to int
      ~ main reactor { state a: int state b: int = {= §a + 1 =} }  | a value can use only parameters
      ~ main reactor { reaction(startup) {= int 𝛑 = §"3"; =} }     | String cannot be converted to int
      ~ main reactor { reaction(startup) {=\\n\\tint x = 1§\\n =} }   | ';' expected
      ~ main reactor { reaction(startup) {= if (true) { §=} }      | reached end of file while parsing
      ~ main reactor { method m(): int {= return §y; =} }          | cannot find symbol: variable y
      ~ reactor A { input i output o reaction(i) {= §o.set(); =} } | o can be used only in a reaction that has it
      ~ reactor A { input i reaction(i) {= i§.set(); =} }          | this port cannot be set here
      ~ reactor A { input i reaction(i) {= i§.get(2); =} }         | get in class Input cannot be applied to given types; required
      ~ main reactor { reaction(startup) {= "a"§.indexOf(); =} }   | no suitable method found for indexOf(no arguments)
      ~ main reactor(n: int = {=§ 1 / 0 =}) {}                     | the parameter n cannot be worked out
      ~ reactor A(n: int = 0) { reaction(startup) {= §n = 1; =} }  | cannot assign a value to final variable n
      ~ main reactor { initial mode M { state x: int } reaction(startup) {= §x++; =} } | x belongs to the mode M
      ~ reactor A<T>(v: T) { reaction(startup) {= T w = v §* 2; =} } main reactor { a = new A<String>(v = "") } | (in A<String>)
      ~ preamble {= import java.util§.Lisst; =}                    | cannot find symbol: class Lisst
      ~ preamble {= int a = 1; int b() { return §c; } =}           | cannot find symbol: variable c
      ~ reactor A { preamble {= §int count; =} }                   | all instances share a variable of a preamble
      """;

  static List<String> mistakes() {
    return TABLE.lines().toList();
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void isRefusedAtItsPlace(String row) throws IOException {
    String[] columns = row.split(" +\\| ", 2);
    String marked =
        columns[0].replaceFirst("^~ ", "target Java\n").replace("\\n", "\n").replace("\\t", "\t");
    SourcePosition place = SourcePosition.startOf("Main.lf").after(marked, 0, marked.indexOf('§'));

    assertThat(refusalOf(Files.writeString(folder.resolve("Main.lf"), marked.replace("§", ""))))
        .as(row)
        .startsWith(place + ": ")
        .contains(columns[1])
        .doesNotContain("$", "\n");
  }

  @Test
  void theMistakesOfAllBodiesComeTogetherInOrder() throws IOException {
    Path file =
        write(
            "Main.lf",
            "main reactor { a = new A() reaction(startup) {= x(); =} }\nreactor A { reaction(startup) {= y(); =} }");

    assertThat(refusalOf(file).lines())
        .containsExactly(
            "Main.lf:2:49: cannot find symbol: method x()",
            "Main.lf:3:34: cannot find symbol: method y()");
  }

  @Test
  void beyondALimitItIsRefused() throws IOException {
    assertThat(refusalOf(write("Main.lf", " ".repeat(LfLimits.FILE_BYTES))))
        .isEqualTo("Main.lf:1:1: the file is larger than 4 MiB");
    assertThat(refusalOf(write("Main.lf", "main reactor { state x: int[] = " + "{".repeat(50_000))))
        .isEqualTo("Main.lf:2:132: brackets may nest only 100 deep");
    String chain =
        IntStream.range(0, 200)
            .mapToObj(i -> "reactor R%d extends R%d {}\n".formatted(i, i + 1))
            .collect(joining());
    assertThat(refusalOf(write("Main.lf", chain + "reactor R200 {}")))
        .isEqualTo("Main.lf:101:21: 'extends' may nest only 100 deep");
    String parentheses = "(".repeat(50_000) + "1" + ")".repeat(50_000);
    assertThat(
            refusalOf(write("Main.lf", "main reactor { state x: int = {=" + parentheses + "=} }")))
        .isEqualTo("Main.lf:2:533: Java may nest only 500 deep");
  }

  @Test
  @Tag("slow")
  void classesThatMultiplyAreRefused() throws IOException {
    String doubling =
        IntStream.range(0, 30)
            .mapToObj(
                i -> "reactor R%d<T> extends R%d<List<T>>, R%2$d<Set<T>> {}\n".formatted(i, i + 1))
            .collect(joining());

    assertThat(
            refusalOf(
                write("Main.lf", doubling + "reactor R30<T> {} main reactor extends R0<int> {}")))
        .endsWith("a program may have at most 20000 classes, with each specialisation counted");

    String wide = IntStream.range(0, 1000).mapToObj(i -> "input i" + i + " ").collect(joining());
    String heirs =
        IntStream.range(0, 1000)
            .mapToObj(i -> "reactor H" + i + " extends Wide {}\n")
            .collect(joining());
    assertThat(refusalOf(write("Main.lf", "reactor Wide {" + wide + "}\n" + heirs)))
        .startsWith("Main.lf:1000:9: the classes of a program may have at most 1000000 members");
  }

  @Test
  void theFuzzTargetTakesACaseThroughItsCheck() throws IOException {
    Path cases = Tools.projectRoot().resolve("reactors/src/test/resources/cases");
    String files =
        Files.readString(cases.resolve("Join.lf"))
            + '\f'
            + Files.readString(cases.resolve("parts/Parts.lf"));

    assertThat(LfFuzz.check(LfFuzz.lower(files.getBytes(UTF_8))).instances()).isEqualTo(5);
  }

  /** For a longer search, set {@code thunkgraph.scale} and {@code thunkgraph.seed}. */
  @Test
  void aDamagedFileIsAcceptedOrRefusedAtAPlace() throws IOException {
    List<String> texts = new ArrayList<>();
    Path cases = Tools.projectRoot().resolve("reactors/src/test/resources/cases");
    try (Stream<Path> files = Files.list(cases)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        texts.add(Files.readString(file).replaceAll("//.*|(?m)^import .*", ""));
      }
    }
    // Bodies are left out of most tries, since the Java compiler would take all the time.
    String parts =
        withoutBodies(
            Files.readString(cases.resolve("parts/Parts.lf")).replaceFirst("(?s).*?\n=}", ""));
    Random random = new Random(Long.getLong("thunkgraph.seed", 1));
    int refused = 0;
    int tries = 200 * Integer.getInteger("thunkgraph.scale", 1);
    for (int i = 0; i < tries; i++) {
      String text = texts.get(random.nextInt(texts.size()));
      String damaged = damage(i % 50 == 0 ? text : withoutBodies(text), texts, random) + parts;
      try {
        compile(Files.writeString(folder.resolve("Main.lf"), damaged)).load().program(Map.of());
      } catch (ProgramException e) {
        assertThat(e.getMessage())
            .as(damaged)
            .matches("(?s)" + Pattern.quote(folder + "/Main.lf") + ":\\d+:\\d+: \\S.*");
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError(damaged, e);
      }
    }
    assertThat(refused).isBetween(tries / 4, tries - 1);
  }

  private static String withoutBodies(String text) {
    return text.replaceAll("(?s)\\{=.*?=}", "{= =}");
  }

  private static String damage(String text, List<String> others, Random random) {
    List<String> tokens = tokensOf(text);
    List<String> donor =
        tokensOf(random.nextBoolean() ? text : others.get(random.nextInt(others.size())));
    int at = random.nextInt(tokens.size());
    int from = random.nextInt(donor.size());
    switch (random.nextInt(5)) {
      case 0 -> tokens.remove(at);
      case 1 ->
          tokens.addAll(at, donor.subList(from, Math.min(donor.size(), from + random.nextInt(12))));
      case 2 -> tokens.add(at, Character.toString(random.nextInt(200)));
      default -> {
        // A name for a name gets past the parser.
        Predicate<String> isName = token -> token.matches("\\s*\\w+");
        List<String> names = donor.stream().filter(isName).toList();
        int name =
            IntStream.range(at, tokens.size())
                .filter(i -> isName.test(tokens.get(i)))
                .findFirst()
                .orElse(at);
        tokens.set(name, " " + names.get(random.nextInt(names.size())));
      }
    }
    return String.join("", tokens);
  }

  private static List<String> tokensOf(String text) {
    return new ArrayList<>(
        Pattern.compile("\\s*(\\w+|\\{=|=}|->|\\S)")
            .matcher(text)
            .results()
            .map(MatchResult::group)
            .toList());
  }
}
