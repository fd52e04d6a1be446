package dev.thunkgraph.reactors.lf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharingTest extends Workbench {
  private static final String STAGE =
      """
      reactor Stage<T> {
        input in: T
        output out: T
        state last: T
        state count: int
        reaction(in) -> out {= T now = in.get(); out.set(last == null ? now : last); last = now; =}
        reaction(in) {= count++; =}
        reaction(shutdown) {= if (count > 0) System.out.println(count + " " + last); =}
      }
      """;

  @Test
  void aThousandSpecialisationsCompileEachBodyOnce() throws IOException {
    List<String> types =
        List.of(
            "String", "Integer", "Long", "Double", "Boolean", "Short", "Byte", "Float", "time",
            "UUID");
    StringBuilder main = new StringBuilder("main reactor {\n");
    for (int i = 0; i < 1000; i++) {
      main.append(
          "s%d = new Stage<Map<%s, Map<%s, %s>>>()\n"
              .formatted(i, types.get(i / 100), types.get(i / 10 % 10), types.get(i % 10)));
    }
    main.append("reaction(startup) -> s11.in {= s11.in.set(Map.of(\"a\", Map.of(1, 2))); =} }");

    LfProgram compiled = compile(STAGE + main);

    assertThat(compiled.counts()).isEqualTo(new LfProgram.Counts(1001, 3001, 4, 4));
    assertThat(ObjectFile.read("", compiled.toObject()).classes().keySet())
        .filteredOn(name -> !name.contains("$"))
        .hasSize(4);
    assertThat(run(compiled)).containsExactly("1 {a={1=2}}");
  }

  @Test
  void aBodyIsOneClassAndSharesThoseOfItsPorts() throws IOException {
    LfProgram compiled =
        compile(
            """
            preamble {= int run(int x) { return x + 1; } =}
            reactor Step(by: char = 'a', twice: boolean = false) {
              input in: int
              output out: int
              reaction(in) -> out {= out.set(run(in.get()) + (twice ? by : 0)); =}
            }
            main reactor {
              step = new Step()
              reaction(startup) -> step.in {= step.in.set(1); =}
              reaction(step.out) {= System.out.println(step.out.get()); =}
            }""");

    assertThat(ObjectFile.read("", compiled.toObject()).classes().keySet())
        .filteredOn(name -> name.contains("$") && !name.endsWith("$Child$step"))
        .containsExactlyInAnyOrder("Input$int", "Output$int");
    assertThat(run(compiled)).containsExactly("2");
  }

  @Test
  void aBodyThatNeedsItsTypeIsWrittenOutForEach() throws IOException {
    LfProgram compiled =
        compile(
            """
            preamble {=
              String kind(Object any) { return "object"; }
              String kind(String text) { return "string"; }
            =}
            reactor Twice<T>(value: T) {
              reaction(startup) {= T sum = value + value; System.out.print(List.<T>of(sum)); =}
              reaction(startup) {= System.out.print(kind(value)); =}
              reaction(startup) {= System.out.println(); =}
            }
            main reactor {
              a = new Twice<int>(value = 2)
              b = new Twice<String>(value = "x")
              c = new Twice<int>(value = 3)
            }""");

    assertThat(run(compiled)).containsExactly("[4]object", "[xx]string", "[6]object");
    assertThat(compiled.counts().bodies()).isEqualTo(6);
    assertThat(compiled.counts().distinct()).isEqualTo(5);
  }

  @Test
  void anEditCompilesOnlyWhatItChanges() throws IOException {
    String text =
        """
        preamble {= int base() { return 10; } =}
        reactor A {
          reaction(startup) {= System.out.println("a" + 1); =}
          reaction(startup) {= System.out.println(base()); =}
        }
        reactor B { reaction(shutdown) {= System.out.println("b"); =} }
        main reactor { a = new A() b = new B() }""";
    LfProgram first = compile(text);
    assertThat(first.counts().compiled()).isEqualTo(3);
    assertThat(compile(text).counts().compiled()).isZero();
    assertThat(compile("// Everything moves down.\n" + text).counts().compiled()).isZero();

    LfProgram body = compile(text.replace("+ 1);", "+ 2);\n\n"));
    assertThat(body.counts().compiled()).isEqualTo(1);
    assertThat(run(body)).containsExactly("a2", "10", "b");
    assertThat(hashOf("A", body)).isNotEqualTo(hashOf("A", first));
    assertThat(hashOf("B", body)).isEqualTo(hashOf("B", first));

    LfProgram preamble = compile(text.replace("10", "11"));
    assertThat(preamble.counts().compiled()).isEqualTo(1);
    assertThat(run(preamble)).containsExactly("a1", "11", "b");
    assertThat(hashOf("A", preamble)).isNotEqualTo(hashOf("A", first));
  }

  private static Object hashOf(String name, LfProgram compiled) {
    ProgramFile file = compiled.load();
    return file.program(Map.of()).hashOf(file.classes().get(name));
  }

  @Test
  void anEditOfAnImportedFileIsSeen() throws IOException {
    Path main =
        write("Main.lf", "import Part from \"Part.lf\"\nmain reactor { part = new Part() }");
    for (String word : List.of("old", "new")) {
      write(
          "Part.lf",
          "reactor Part { reaction(startup) {= System.out.println(\"" + word + "\"); =} }");

      assertThat(run(compile(main))).containsExactly(word);
    }
  }

  private static String printers(String name, String mistake) {
    StringBuilder text = new StringBuilder("main reactor " + name + " {\n");
    for (int i = 0; i < 24; i++) {
      text.append(
              "reaction(startup) {= Runnable r = () -> System.out.println(" + i + "); r.run(); ")
          .append(i % 10 == 9 ? mistake : "")
          .append("=}\n");
    }
    return text + "}";
  }

  @Test
  void bodiesThatAreCompiledTogetherAreStoredApart() throws IOException {
    LfProgram all = compile(printers("Together", ""));

    assertThat(run(all)).isEqualTo(IntStream.range(0, 24).mapToObj(i -> "" + i).toList());
    assertThat(all.counts().compiled()).isEqualTo(24);
    assertThat(compile(printers("Together", "r.run();")).counts().compiled()).isEqualTo(2);
    assertThat(refusalOf(write("Main.lf", printers("Apart", "r.walk();"))).lines())
        .containsExactly(
            "Main.lf:12:74: cannot find symbol: method walk()",
            "Main.lf:22:75: cannot find symbol: method walk()");
  }
}
