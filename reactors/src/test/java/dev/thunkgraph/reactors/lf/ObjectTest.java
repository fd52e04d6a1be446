package dev.thunkgraph.reactors.lf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.reactors.CausalityException;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Separate compilation. */
class ObjectTest extends Workbench {
  private static final String LIBRARY =
      """
      preamble {= record Reading(int value) {} =}
      reactor Pass<T> { input in: T; output out: T; reaction(in) -> out {= out.set(in.get()); =} }
      reactor Lanes(width: int, name: String) {
        input a: Reading; input[width] b: int
        output x: Reading; output[width] y: int
        pass = new Pass<Reading>()
        a, pass.out -> pass.in, x
        b -> y after 1 ms
        mutation(startup) -> Helper {= Helper.create("helper", name); =}
      }
      reactor Helper(name: String = "") { reaction(startup) {= System.out.println("helper of " + name); =} }
      """;

  private Path library() throws IOException {
    Path source = write("Library.lf", LIBRARY);
    Path jar = Files.write(folder.resolve("lib.jar"), compile(source).toObject());
    Files.delete(source);
    return jar;
  }

  private static final String USER =
      """
      import Lanes, Pass from "lib.jar"
      reactor Helper { reaction(shutdown) {= System.out.println("my helper"); =} }
      main reactor {
        mine = new Helper()
        lanes = new Lanes(width = 2, name = "lanes")
        pass = new Pass<Reading>()
        lanes.y -> lanes.b
        lanes.x -> pass.in
        reaction(startup) -> lanes.a {= lanes.a.set(new Reading(4)); =}
        reaction(pass.out) {= System.out.println(pass.out.get()); =}
      }""";

  @Test
  void aProgramImportsAnObjectAndBecomesOne() throws IOException {
    Path library = library();
    LfProgram user = compile(USER);
    assertThat(user.counts().compiled()).isEqualTo(3);
    assertThat(run(user)).containsExactly("helper of lanes", "Reading[value=4]", "my helper");

    Path app = Files.write(folder.resolve("app.jar"), user.toObject());
    Files.delete(library);
    assertThat(run(compile(app))).isEqualTo(run(user));
  }

  @Test
  void itIsCheckedFromTheInterfacesAlone() throws IOException {
    library();
    ProgramFile checked = compile(USER).loadInterfaces();
    ReactorClass lanes = checked.classes().get("Lanes");

    assertThat(lanes.find("pass")).isEmpty();
    assertThat(checked.program(Map.of()).causality(lanes))
        .isEqualTo(Map.of("x", Set.of("a"), "y", Set.of()));
    ProgramFile ring =
        compile(
                "import Lanes from \"lib.jar\"\nmain reactor { l = new Lanes(width = 1, name = \"\") l.x -> l.a }")
            .loadInterfaces();
    assertThatThrownBy(() -> ring.program(Map.of()))
        .isInstanceOfSatisfying(
            CausalityException.class, e -> assertThat(e.ports()).containsExactly("l.a", "l.x"));
  }

  @Test
  void itCarriesThePortOrdersOfItsClasses() throws IOException {
    byte[] jar =
        compile(
                """
    reactor Two { input a; input b; output x; output y; a -> x; b -> y }
    main reactor { up = new Two(); down = new Two(); up.x -> up.b; down.y -> down.a }""")
            .toObject();
    Map<String, Object> orders = JsonMaps.read(ObjectFile.read("it", jar).get(ObjectFile.ORDERS));

    assertThat(JsonMaps.asObject(orders.get("reactors")).get("Two"))
        .hasToString("[[[a, b, x, y]], [[a, x], [b, y]], [[b, y], [a, x]]]");
  }

  @Test
  void theSameSourceGivesTheSameBytes() throws IOException {
    Path source =
        write(
            "Library.lf",
            "reactor A { output out: int reaction(startup) -> out {= out.set(1); =} }");
    try (Engine other = Engine.inMemory()) {
      assertThat(LfProgram.compile(other, source, List.of()).toObject())
          .isEqualTo(compile(source).toObject());
    }
  }

  @Test
  void anObjectThatIsCutShortAnywhereIsRefused() throws IOException {
    byte[] whole = Files.readAllBytes(library());

    // Every header is longer than a step.
    for (int length = whole.length - 1; length >= 0; length -= 23) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> ObjectFile.read("lib.jar", cut))
          .isInstanceOf(ProgramException.class)
          .hasMessageMatching("lib.jar is (damaged|not an object).*");
    }
  }

  @Test
  void whatAnObjectCannotGiveIsRefused() throws IOException {
    Path jar = library();
    String start = "import Pass, Helper from \"lib.jar\"\n";

    assertThat(refusalOf(write("Main.lf", start + "main reactor { p = new Pass<int>() }")))
        .startsWith("Main.lf:3:24: lib.jar has no Pass<int>, only [Pass<Reading>]");
    assertThat(refusalOf(write("Main.lf", start + "main reactor extends Helper {}")))
        .isEqualTo("Main.lf:3:22: Helper comes from an object, and only source can be extended");
    byte[] bytes = Files.readAllBytes(jar);
    Files.write(jar, Arrays.copyOf(bytes, bytes.length / 2));
    assertThat(refusalOf(folder.resolve("Main.lf"))).startsWith("Main.lf:2:26: lib.jar is damaged");
    Files.writeString(jar, "no jar");
    assertThat(refusalOf(folder.resolve("Main.lf")))
        .startsWith("Main.lf:2:26: lib.jar is not an object");
  }
}
