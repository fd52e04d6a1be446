package dev.thunkgraph.ir.gc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.ModuleText.Renaming;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * The thunks that lower the managed pointers of a module: one for each function, and one that joins
 * their results.
 */
public final class ModuleLowering {
  /** Change it with any change to what these operators give. */
  private static final String VERSION = "2";

  private static final Operator2<Tree, Boolean, Blob> MODULE =
      Operator.expanding("lower module", ModuleLowering::expand).version(VERSION);
  private static final Operator3<Blob, List<String>, Context, Lowered> FUNCTION =
      Operator.of("lower function", ModuleLowering::lowerFunction).version(VERSION);
  private static final Operator3<Tree, Boolean, List<Lowered>, Blob> JOIN =
      Operator.of("join functions", ModuleLowering::join).version(VERSION);

  /** All that a function's lowering depends on, beside its text. */
  record Context(Map<String, String> facts, boolean statepoints) {}

  /**
   * The result for one function. A refusal is returned and not thrown, since only the module knows
   * the function's first line.
   */
  record Lowered(Blob text, int line, String refusal) {}

  private ModuleLowering() {}

  /**
   * The text of a stored module with root slots, or else checked and ready for LLVM's pass. It
   * fails with a {@link MalformedException}.
   */
  public static Thunk<Blob> lower(Tree module, boolean statepoints) {
    return MODULE.call(module, statepoints);
  }

  private static Thunk<Blob> expand(Tree stored, Boolean statepoints) {
    ModuleText module = new ModuleText(stored, Content.current());
    ModuleFacts facts = new ModuleFacts(module);
    List<Thunk<Lowered>> functions = new ArrayList<>();
    for (Entity entity : module.entities()) {
      if (entity.form() == Form.DEFINITION) {
        List<String> names =
            Arrays.stream(entity.holes()).mapToObj(module::name).map(ModuleFacts::normal).toList();
        functions.add(
            FUNCTION
                .call(module.body(entity), names, new Context(facts.about(names), statepoints))
                .named(module.label(entity)));
      }
    }
    return JOIN.apply(Thunk.value(stored), Thunk.value(statepoints), Thunk.all(functions));
  }

  private static String nameOf(ModuleText module, Entity function) {
    return "@" + LlvmNames.readable(module.name(function.name()));
  }

  private static Lowered lowerFunction(Blob template, List<String> names, Context context) {
    Content content = Content.current();
    try {
      String text =
          FunctionLowering.lower(
              content.read(template), names, new LoweringFacts(context.facts), context.statepoints);
      return new Lowered(content.put(text.getBytes(ISO_8859_1)), 0, "");
    } catch (MalformedException e) {
      return new Lowered(content.put(new byte[0]), e.line(), e.problem());
    }
  }

  private static Blob join(Tree stored, Boolean statepoints, List<Lowered> functions) {
    Content content = Content.current();
    ModuleText module = new ModuleText(stored, content);
    LoweringFacts facts = new ModuleFacts(module).facts;
    Iterator<Lowered> next = functions.iterator();
    ByteWriter out = new ByteWriter(1 << 12);
    boolean declared = statepoints || functions.stream().allMatch(f -> f.text.size() == 0);
    for (Entity entity : module.entities()) {
      module.writeLead(entity, out);
      String text = "";
      if (entity.form() == Form.DEFINITION) {
        text = definition(module, entity, next.next(), content);
      } else if (entity.form() == Form.DECLARATION) {
        FunctionHeader header = module.header(entity);
        declared |= header.name().is("@llvm.gcroot");
        text = statepoints ? "" : declaration(header, facts);
      }
      if (text.isEmpty()) {
        module.write(entity, Renaming.NONE, out);
      }
      ModuleText.write(text, out);
    }
    ModuleText.write(declared ? "" : "\ndeclare void @llvm.gcroot(ptr, ptr)\n", out);
    return content.put(out.toBytes());
  }

  private static String definition(
      ModuleText module, Entity entity, Lowered lowered, Content content) {
    if (!lowered.refusal.isEmpty()) {
      throw new MalformedException(
          entity.line() + lowered.line,
          "cannot lower " + nameOf(module, entity) + ": " + lowered.refusal);
    }
    if (lowered.text.size() == 0) {
      return "";
    }
    return ("define " + Tokens.join(module.qualifiers(entity))).strip()
        + " "
        + new String(content.read(lowered.text), ISO_8859_1);
  }

  /**
   * A declaration's new text, or the empty string. Its memory attributes stay, since each call's
   * bundle overrides them.
   */
  private static String declaration(FunctionHeader header, LoweringFacts facts) {
    boolean managed =
        facts.mentionsManaged(header.result())
            || header.parameters().stream().anyMatch(facts::mentionsManaged);
    Token name = header.name();
    return !managed || name.startsWith("@llvm.") || facts.about(name).equals(LoweringFacts.LEAF)
        ? ""
        : ("declare "
                + AttributeStripper.signature(header, facts)
                + " "
                + Tokens.join(header.suffix()))
            .strip();
  }
}
