package dev.thunkgraph.commands.ninja.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestTest {
  private static final String CAT = "rule cat\n  command = cat $in > $out\n";

  private final Map<String, String> files = new HashMap<>();

  private NinjaManifest read(String text) throws IOException {
    files.put("m", text);
    return NinjaManifest.read(
        "m",
        path -> {
          if (!files.containsKey(path)) {
            throw new NoSuchFileException(path);
          }
          return files.get(path).getBytes(UTF_8);
        });
  }

  private List<String> commands(String text) throws IOException {
    return read(text).edges.stream().map(BuildEdge::command).toList();
  }

  @Test
  void aRuleIsExpandedLateAndAVariableAtOnce() throws IOException {
    String text =
        """
        a = 1
        b = $a
        a = 2
        rule r
          command = $a $b ${c.d} $c.d $description
          description = to $out
        build x: r
          a = own$a
          c = $a
          c.d = dotted
        build y: r
        """;
    assertThat(commands(text)).containsExactly("own2 1 dotted 2.d to x", "2 1  .d to y");
  }

  @Test
  void escapesCommentsAndLineEndsAreReadAsNinjaDoes() throws IOException {
    String text =
        "# c\nrule r\n  # c\n  command = $$x $\n    y$\n z # kept $in\n  \nbuild a$ b$:c: $\n r d$ e f@ ./g//h/../i\n";
    for (String form : List.of(text, text.replace("\n", "\r\n"))) {
      assertThat(commands(form)).containsExactly("$x yz # kept 'd e' 'f@' g/i");
      assertThat(read(form).roots()).containsExactly("a b:c");
    }
    assertThat(commands("ninja_required_version = 1.14\nrule r\n command = a$^b\nbuild x: r\n"))
        .containsExactly("a\nb");
  }

  @Test
  void eachKindOfInputAndOutputHasItsPlace() throws IOException {
    BuildEdge edge =
        read(CAT + "build a b | c: cat d | e || f |@ g\n  depfile = $x\n").edges.get(0);
    assertThat(edge.command()).isEqualTo("cat d > a b");
    assertThat(List.of(edge.outputs, edge.inputs, edge.orderOnly, edge.validations))
        .hasToString("[[a, b, c], [d, e], [f], [g]]");
  }

  @Test
  void aSubninjaHasAScopeOfItsOwnAndAnIncludeHasNot() throws IOException {
    files.put("sub", "v = inner\nrule r\n command = sub $v\nbuild a: r\n");
    files.put("inc", "w = included\n");
    assertThat(
            commands(
                "v = outer\nrule r\n command = $v $w\nsubninja sub\ninclude inc\nbuild b: r\n"))
        .containsExactly("sub inner", "outer included");
  }

  @Test
  void targetsAreTheAskedOnesOrTheDefaultsOrTheRoots() throws IOException {
    String text =
        CAT
            + "builddir = o\nbuild a: cat s\nbuild b: cat a\nbuild o/c: cat s\nbuild self: phony self\n";
    assertThat(read(text).targets(List.of())).containsExactly("b", "o/c", "self");
    assertThat(read(text + "default a\ndefault b\n").targets(List.of())).containsExactly("a", "b");
    assertThat(read(text).targets(List.of("./b", "s^", "c"))).containsExactly("b", "a", "o/c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          x 3\\n => m:3: expected '='
          x = 3 => m:3: expected the end of the line, but found the end of the file
          # c\\rx = 1\\r => m:3: lines must end with a line feed
          x = $%\\n => m:3: this $ starts no variable
          x = a$^\\n => m:3: $^ needs
          \\n x = 3\\n => m:4: this line is indented
          build a: cat\\n\\tx = 1\\n => m:4: expected a statement, but found a tab
          build a cat\\n => m:3: expected ':'
          build : cat\\n => m:3: expected an output
          build a: dog\\n => m:3: there is no rule 'dog'
          build $none: cat\\n => m:3: a path is empty
          build a: cat || b | c\\n => m:3: expected the end of the line
          build a: cat\\nbuild ./a: cat\\n => m:4: 'a' is an output already, at m:3
          build a: cat\\n pool = p\\n => m:3: there is no pool 'p'
          build a: cat\\n dyndep = d\\n => m:3: the dyndep file 'd' must be an input
          rule cat\\n command = x\\n => m:3: there is a rule 'cat' already
          rule r\\n => m:3: the rule 'r' has no command
          rule r\\n command = x\\n other = y\\n => m:5: a rule cannot have the variable 'other'
          rule r\\n command = x\\n rspfile = y\\n => m:3: a rule needs both
          rule r\\n command = $pool\\n pool = $command\\nbuild a: r\\n => m:6: variables of the rule 'r' form a cycle
          pool p\\n depth = -1\\n => m:3: the pool 'p' needs a depth
          default a\\n => m:3: there is no target 'a'
          include none\\n => m:3: cannot read 'none'
          subninja m\\n => m:3: 'm' includes itself
          ninja_required_version = 2.0\\n => m:3: this needs ninja 2.0
          """)
  void aMistakeIsRefusedWithItsPlace(String text, String message) {
    assertThatThrownBy(() -> read(CAT + text.translateEscapes()))
        .isInstanceOf(ManifestException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void aDyndepFileMustMatchTheStatementsThatNameIt() throws IOException {
    String text = CAT + "build a: cat s || d\n dyndep = d\nbuild b: cat s\n";
    files.put("d", "ninja_dyndep_version = 1.0\nbuild a | o: dyndep | i\n  restat = 1\n");
    BuildEdge edge = read(text).loadDyndep("d").get(0);
    assertThat(List.of(edge.outputs, edge.inputs, edge.restats(), edge.command()))
        .hasToString("[[a, o], [s, i], true, cat s > a]");
    for (String wrong :
        List.of(
            "",
            "build b: dyndep\n",
            "build a | b: dyndep\n",
            "build a: dyndep i\n",
            "build a: dyndep\nbuild a: dyndep\n")) {
      files.put("d", "ninja_dyndep_version = 1\n" + wrong);
      assertThatThrownBy(() -> read(text).loadDyndep("d"))
          .isInstanceOf(ManifestException.class)
          .hasMessageMatching("[dm]:\\d: .*");
    }
  }

  @Test
  void aDepfileListsWhatIsRightOfItsColons() {
    assertThat(Depfile.inputs("d", "o.o o\\:2: a\\ b.c \\\r\n  c\\#d $$e f\\g\n\na\\ b.c:\n"))
        .containsExactly("a b.c", "c#d", "$e", "f\\g");
    assertThatThrownBy(() -> Depfile.inputs("d", "a b")).hasMessageStartingWith("d:1: ");
  }

  @Test
  void mutatedFilesAreReadOrRefusedWithAPlace() throws IOException {
    byte[] seed =
        (CAT
                + "v = a$ b${w}\npool p\n depth = 2\nbuild a | b: cat $v | c || d |@ e\n pool = p\n dyndep = d\ndefault a\n"
                + "\fninja_dyndep_version = 1\nbuild a | x: dyndep | y\n restat = 1\n")
            .getBytes(UTF_8);
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      byte[] input =
          Arrays.copyOf(seed, i % 10 == 0 ? 1 + random.nextInt(seed.length) : seed.length);
      input[random.nextInt(input.length)] =
          i % 2 == 0 ? seed[random.nextInt(seed.length)] : (byte) random.nextInt();
      ManifestFuzz.fuzzerTestOneInput(input);
    }
  }
}
