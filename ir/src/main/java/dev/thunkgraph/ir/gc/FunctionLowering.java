package dev.thunkgraph.ir.gc;

import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lowers the managed pointers of one function to root slots, or checks it and marks it for LLVM's
 * statepoint pass.
 */
final class FunctionLowering {
  private static final Set<String> STATEPOINT_STRATEGIES =
      Set.of("\"statepoint-example\"", "\"coreclr\"");

  private final FunctionText function;
  private final FunctionHeader header;
  private final LoweringFacts facts;
  private final List<Instruction> instructions = new ArrayList<>();

  private FunctionLowering(FunctionText function, LoweringFacts facts) {
    this.function = function;
    this.header = function.header();
    this.facts = facts;
    function.blocks().forEach(block -> instructions.addAll(block.instructions()));
  }

  /**
   * The function's new text from after its linkage, or nothing if it stays as it is.
   *
   * @throws MalformedException with a line that counts from the function's first, which is 0
   */
  static String lower(
      byte[] template, List<String> names, LoweringFacts facts, boolean statepoints) {
    FunctionText function = FunctionText.read(new Lexer(template, 0, template.length, names::get));
    FunctionLowering lowering = new FunctionLowering(function, facts);
    Set<String> taken = new HashSet<>();
    names.forEach(name -> taken.add(name.substring(0, name.indexOf('.') + 1)));
    String prefix = "gc.";
    for (int number = 1; taken.contains(prefix); number++) {
      prefix = "gc" + number + ".";
    }
    return lowering.isAbstract(statepoints) ? lowering.lower(prefix, statepoints) : "";
  }

  private boolean isAbstract(boolean statepoints) {
    boolean managed =
        header.has("gc")
            || facts.mentionsManaged(header.result())
            || header.parameters().stream().anyMatch(facts::mentionsManaged);
    boolean lowered = false;
    for (Instruction instruction : instructions) {
      managed |= facts.mentionsManaged(instruction.tokens());
      for (Token token : instruction.tokens()) {
        if (token.is("*") && facts.mentionsManaged(instruction.tokens())) {
          throw new MalformedException(
              token.line(), "it has typed pointers: pass the module through opt 15 or newer first");
        }
        boolean isStatepoint = token.startsWith("@llvm.experimental.gc.statepoint");
        boolean isRoot = token.is("\"gc-root\"") || (statepoints && token.is("@llvm.gcroot"));
        if (statepoints ? isRoot : isStatepoint) {
          throw new MalformedException(token.line(), "it is already lowered to the other model");
        }
        lowered |= isStatepoint || isRoot;
      }
    }
    return managed && !lowered && !facts.has(header.attributes(), LoweringFacts.LEAF_ATTRIBUTE);
  }

  private String lower(String prefix, boolean statepoints) {
    BlockGraph flow = new BlockGraph(function, prefix);
    ManagedPointers pointers = new ManagedPointers(header, flow, facts);
    PointerLiveness liveness = new PointerLiveness(flow, pointers, facts);
    new SafetyChecks(header, facts, pointers, liveness, statepoints).check(flow);
    int gc = Tokens.find(header.suffix(), "gc");
    String strategy = gc < 0 ? "" : Tokens.at(header.suffix(), gc + 1).text();
    boolean forStatepoints = STATEPOINT_STRATEGIES.contains(strategy);
    if (statepoints && !forStatepoints && gc >= 0) {
      throw new MalformedException(0, "its collector, " + strategy + ", takes no statepoints");
    }
    if (!liveness.hasSafepoints() || (statepoints && forStatepoints)) {
      return "";
    }
    if (statepoints) {
      return header("", "\"statepoint-example\"") + " {\n" + unchangedBody() + "}";
    }
    RootWriter writer = new RootWriter(flow, facts, pointers, liveness);
    // It must not be inlined: its roots would land in a frame that has not set them up.
    boolean pinned = writer.hasRoots() && !facts.has(header.attributes(), "noinline");
    return header(
            pinned ? "noinline" : "", gc < 0 || forStatepoints ? "\"shadow-stack\"" : strategy)
        + " {\n"
        + writer.write(function.blocks().get(0).label() != null)
        + "}";
  }

  private String header(String attribute, String strategy) {
    List<Token> suffix = header.suffix();
    int start = header.startOfAttributes();
    int end = start + header.attributes().size();
    int gc = end;
    while (gc < suffix.size()
        && !suffix.get(gc).startsWith("!")
        && !Set.of("gc", "prefix", "prologue", "personality").contains(suffix.get(gc).text())) {
      gc++;
    }
    int rest = Math.min(suffix.size(), Tokens.at(suffix, gc).is("gc") ? gc + 2 : gc);
    List<String> parts =
        List.of(
            AttributeStripper.signature(header, facts),
            Tokens.join(suffix.subList(0, start)),
            attribute,
            AttributeStripper.attributes(header.attributes(), facts),
            Tokens.join(suffix.subList(end, gc)),
            "gc " + strategy,
            Tokens.join(suffix.subList(rest, suffix.size())));
    return String.join(" ", parts.stream().filter(part -> !part.isEmpty()).toList());
  }

  private String unchangedBody() {
    StringBuilder text = new StringBuilder();
    for (FunctionText.Block block : function.blocks()) {
      text.append(block.label() == null ? "" : block.label().text() + ":\n");
      for (Instruction instruction : block.instructions()) {
        text.append(
            instruction.result() == null ? "  " : "  " + instruction.result().text() + " = ");
        text.append(Tokens.join(instruction.tokens())).append('\n');
      }
    }
    return text.toString();
  }
}
