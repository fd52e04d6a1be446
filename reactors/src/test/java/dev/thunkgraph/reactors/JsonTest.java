package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Parts.out;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  private static final String PROGRAM =
      """
      {
        "main": "Main",
        "timeout": "30 ms",
        "fast": true,
        "reactors": {
          "Main": {
            "parameters": {"width": {"type": "int", "default": 2}},
            "outputs": {"out": {"type": "long", "width": {"parameter": "width"}}},
            "children": {
              "counters": {
                "class": "Counter",
                "width": {"parameter": "width"},
                "arguments": {"start": {"call": "T#hundredfold", "with": [{"bankIndex": true}]}}
              }
            },
            "connections": [{"from": "counters.out", "to": "out", "after": "1 ms"}]
          },
          "Counter": {
            "parameters": {"start": "long", "period": {"type": "time", "default": "10 ms"}},
            "outputs": {"out": "long"},
            "state": {"count": {"type": "long", "initial": {"parameter": "start"}}},
            "modes": {
              "Counting": {"initial": true, "timers": {"tick": {"period": {"parameter": "period"}}}},
              "Done": {}
            },
            "reactions": [
              {"mode": "Counting", "triggers": "tick", "effects": "out",
               "body": "T#count", "with": ["out", "count"]},
              {"mode": "Counting", "triggers": "tick", "effects": "reset(Done)",
               "body": "T#finish", "with": ["count", "Done"]}
            ]
          }
        }
      }
      """;

  static long hundredfold(int index) {
    return 100L * index;
  }

  static void count(Context r, Port<Long> out, State<Long> count) {
    r.set(out, r.get(count));
    r.set(count, r.get(count) + 1);
  }

  static Body<Context> finish(State<Long> count, Mode done) {
    return r -> {
      if (r.get(count) % 100 == 2) {
        r.enter(done);
      }
    };
  }

  private static byte[] bytesOf(String json) {
    return json.replace("T#", JsonTest.class.getName() + "#").getBytes(UTF_8);
  }

  private static ProgramFile parse(byte[] json) {
    return ProgramFile.parse("p.json", json, JsonTest.class.getClassLoader());
  }

  private static List<String> outputsOf(ProgramFile file, Map<String, ?> arguments) {
    List<String> outputs = new ArrayList<>();
    try (Engine engine = Engine.inMemory()) {
      file.configure(file.program(arguments).on(engine))
          .onOutput(it -> outputs.add(it.tag() + " " + it.channel() + "=" + it.value()))
          .run();
    }
    return outputs;
  }

  @Test
  void namedMethodsAreBodiesAndExpressions() {
    assertThat(outputsOf(parse(bytesOf(PROGRAM)), Map.of()))
        .containsExactly("(1 ms, 0) 0=0", "(1 ms, 0) 1=100", "(11 ms, 0) 0=1", "(11 ms, 0) 1=101");
    assertThat(outputsOf(parse(bytesOf(PROGRAM)), Map.of("width", 3))).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkAndWindowsLineEndsChangeNothing(String charset) throws Exception {
    String saved = "\uFEFF" + new String(bytesOf(PROGRAM), UTF_8).replace("\n", "\r\n");

    assertThat(outputsOf(parse(saved.getBytes(charset)), Map.of())).hasSize(4);
  }

  private static Object hashOf(String json) {
    Program program = parse(bytesOf(json)).program(Map.of());
    return program.hashOf(program.main());
  }

  @Test
  void aClassHashFollowsContentAndCodeButNotLayout() {
    assertThat(hashOf(PROGRAM))
        .isEqualTo(hashOf(PROGRAM.replace("\n", " ")))
        .isNotEqualTo(hashOf(PROGRAM.replace("10 ms", "11 ms")))
        .isNotEqualTo(hashOf(PROGRAM.replace("T#hundredfold", "java.lang.Integer#toUnsignedLong")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "fast": true | "fats": true | p.json:4:11: unknown key 'fats'
          "fast": true | "fast": true,, | p.json:4:16: not JSON
          "fast": true | "fast": NaN | not JSON: Non-standard token 'NaN'
          "fast": true | "main": "Main" | not JSON: Duplicate field 'main'
          "30 ms" | "30 msec" | p.json:3:14: '30 msec' is not a time
          "main": "Main" | "main": "Mian" | p.json:2:11: there is no reactor class Mian
          "class": "Counter" | "class": "Countre" | p.json:11:20: Main: there is no reactor class Countre
          "from": "counters.out" | "from": "counters.uot" | p.json:16:23: Main: counters is a Counter, which has no port uot
          "outputs": {"out": "long"} | "outputs": {"out": "int"} | p.json:16:23: Main: counters.out carries java.lang.Integer
          "to": "out" | "to": "out[0]" | has a width of 2 on the left, but 1 on the right
          T#count | T#cuont | has no method cuont
          T#count | no.Such#count | the Java class no.Such is not on the class path
          ["out", "count"] | ["count", "out"] | takes a Port for count, which is a State
          "reset(Done)" | "Done" | p.json:29:9: Counter: an effect is a port, an action
          {"start": { | {"strat": { | which has no parameter strat
          "initial": {"parameter": "start"} | "initial": "none" | p.json:21:26: Counter: the state count takes java.lang.Long
          "default": 2 | "default": "two" | p.json:6:13: Main: the parameter width takes java.lang.Integer
          "to": "out" | "to": "interleaved(interleaved(out))" | is not a port
          "initial": true | "initial": false | Counter: none of its modes [Counting, Done] is the initial one
          "Done": {} | "Done": {"at": "Counter.lf:7:3", "initial": true} | Counter.lf:7:3: Counter: both
          """)
  void aMistakeIsNamedWithItsPlace(String right, String wrong, String message) {
    assertThatThrownBy(() -> parse(bytesOf(PROGRAM.replace(right, wrong))).program(Map.of()))
        .isInstanceOf(ProgramException.class)
        .hasMessageStartingWith(message.startsWith("Counter.lf") ? "Counter.lf" : "p.json:")
        .hasMessageContaining(message)
        .hasMessageNotContaining("Feature");
  }

  @Test
  void anExternalClassIsCheckedFromItsInterfaceAlone() {
    String json =
        """
        {"main": "Main", "reactors": {
          "Library": {"external": true, "inputs": {"a": "int", "b": "int"}, "outputs": {"out": "int"},
                      "dependsOn": {"out": ["a"]}},
          "Main": {"children": {"l": "Library"}, "connections": [{"from": "l.out", "to": "l.b"}]}}}
        """;
    ProgramFile file = parse(bytesOf(json));

    assertThat(file.program(Map.of()).causality(file.classes().get("Library")))
        .isEqualTo(Map.of("out", Set.of("a")));
    assertThatThrownBy(() -> outputsOf(file, Map.of())).hasMessageContaining("Library is external");
    assertThatThrownBy(() -> parse(bytesOf(json.replace("l.b", "l.a"))).program(Map.of()))
        .isInstanceOf(CausalityException.class);
  }

  @Test
  void beyondALimitItIsRefused(@TempDir Path folder) throws IOException {
    assertThatThrownBy(() -> parse(bytesOf("[".repeat(100_000))))
        .hasMessage("p.json:1:201: brackets may nest only 200 deep");
    assertThatThrownBy(
            () -> parse(bytesOf(PROGRAM.replace("\"int\"", "\"int" + "[]".repeat(100_000) + '"'))))
        .hasMessage("p.json:7:40: an array may have at most 100 dimensions");
    Path large = folder.resolve("large.json");
    try (RandomAccessFile sparse = new RandomAccessFile(large.toFile(), "rw")) {
      sparse.setLength(3L << 30);
    }
    assertThatThrownBy(() -> ProgramFile.read(large, List.of()))
        .hasMessageEndingWith("large.json:1:1: the file is larger than 64 MiB");
  }

  @ParameterizedTest
  @CsvSource({"byte, -128", "short, 300", "char, \"c\"", "float, 3000000000"})
  void everyPrimitiveTypeHasLiterals(String type, String literal) {
    String json =
        """
        {"main": "M", "reactors": {"M": {"parameters": {"p": {"type": "%s", "default": %s}}}}}"""
            .formatted(type, literal);

    assertThat(parse(bytesOf(json)).program(Map.of()).instances()).isOne();
  }
}
