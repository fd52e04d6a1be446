package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.hash.CanonicalForm.Role;
import dev.thunkgraph.ir.text.Attachments;
import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.FunctionText.Block;
import dev.thunkgraph.ir.text.Instruction;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes the {@link CanonicalForm} of a function from its tokens. It numbers local names, and
 * drops only what is known not to matter: debug information and hints.
 */
final class Canonicaliser {
  private static final int ENTRY = 1;

  private final CanonicalHasher code = new CanonicalHasher(1 << 10);
  private final CanonicalHasher hints = new CanonicalHasher();
  private final IntStack locals = new IntStack();
  private final IntStack slots = new IntStack();

  /** For each hole, the number of the value or block that it names; 0 if it names none. */
  private int[] numbers = new int[16];

  private int defined;
  private int position;
  private int traits;
  private boolean awaitsEntry;
  private Role calls = Role.CALL;
  private Role attributes = Role.ATTRIBUTES;
  private Role operands = Role.METADATA;

  private Canonicaliser() {}

  static CanonicalForm of(FunctionText function) {
    Canonicaliser writer = new Canonicaliser();
    writer.number(function);
    writer.write(function.header());
    boolean located = function.header().has("!dbg");
    for (Block block : function.blocks()) {
      writer.code.add(":");
      for (Instruction instruction : block.instructions()) {
        if (!instruction.isDebugRecord()) {
          writer.write(instruction, located);
        }
      }
    }
    return writer.finish();
  }

  static CanonicalForm of(FunctionHeader declaration) {
    Canonicaliser writer = new Canonicaliser();
    writer.write(declaration);
    return writer.finish();
  }

  private CanonicalForm finish() {
    return new CanonicalForm(code.finish(), hints.finish(), traits, locals.drain(), slots.drain());
  }

  private void number(FunctionText function) {
    Token entry = function.blocks().get(0).label();
    awaitsEntry = entry == null;
    define(entry);
    for (List<Token> parameter : function.header().parameters()) {
      define(FunctionHeader.nameOf(parameter).orElse(null));
    }
    for (int i = 0; i < function.blocks().size(); i++) {
      Block block = function.blocks().get(i);
      if (i > 0) {
        define(block.label());
      }
      for (Instruction instruction : block.instructions()) {
        if (instruction.result() != null) {
          define(instruction.result());
        }
      }
    }
  }

  private void define(@Nullable Token name) {
    defined++;
    locals.add(name == null ? 0 : name.name() + 1);
    if (name != null) {
      if (numberOf(name) != 0) {
        throw new MalformedException(name.line(), "this name is defined twice in its function");
      }
      assign(name, defined);
    }
  }

  private void assign(Token name, int number) {
    if (name.name() >= numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * name.name());
    }
    numbers[name.name()] = number;
  }

  private int numberOf(Token name) {
    return name.name() < numbers.length ? numbers[name.name()] : 0;
  }

  private void write(FunctionHeader header) {
    traits |= AttributeTraits.traitsOf(header);
    write(header.result());
    for (List<Token> parameter : header.parameters()) {
      code.add("\n");
      write(FunctionHeader.withoutName(parameter));
    }
    code.add("\n\n");
    List<Token> suffix = header.suffix();
    int start = header.startOfAttributes();
    int comdat = Tokens.find(suffix, "comdat");
    attributes = Role.OWN_ATTRIBUTES;
    if (comdat < 0) {
      write(suffix.subList(start, suffix.size()));
    } else {
      boolean shared = Tokens.at(suffix, comdat + 1).is("(");
      traits |= shared ? Trait.ANCHORED.bit() : Trait.IN_OWN_COMDAT.bit();
      write(suffix.subList(Math.min(start, comdat), comdat));
      write(suffix.subList(shared ? Tokens.skip(suffix, comdat + 1) : comdat + 1, suffix.size()));
    }
    attributes = Role.ATTRIBUTES;
  }

  private void write(Instruction instruction, boolean located) {
    List<Token> tokens = instruction.tokens();
    position++;
    code.add(instruction.result() == null ? "\n" : "\n=");
    if (!instruction.isKnown()) {
      traits |= Trait.NOT_UNDERSTOOD.bit();
      traits |= Trait.ORDERS_USES.when(tokens.get(0).is("uselistorder"));
    }
    calls = located && Tokens.find(tokens, "!dbg") < 0 ? Role.UNLOCATED_CALL : Role.CALL;
    operands = Role.METADATA;
    write(tokens);
  }

  private void write(List<Token> tokens) {
    int at = 0;
    for (Token[] all = tokens.toArray(new Token[0]); at < all.length; ) {
      int kind = all[at].kind() == TokenKind.PUNCTUATION && all[at].is(",") ? at + 1 : at;
      boolean attached = kind + 1 < all.length && all[kind + 1].kind() == TokenKind.METADATA;
      if (attached && Attachments.isDebug(tokens, kind)) {
        at = kind + 2;
      } else if (attached && Attachments.isHint(tokens, kind)) {
        hints.add(position).add(tokens.get(kind).text());
        slots.add(Role.HINT.slot(tokens.get(kind + 1).name()));
        at = kind + 2;
      } else {
        write(all[at], tokens, at++);
      }
    }
  }

  private void write(Token token, List<Token> tokens, int at) {
    switch (token.kind()) {
      case LOCAL -> writeLocal(token, tokens, at);
      case CALLEE -> mention(calls, token);
      case ADDRESS -> mention(Role.ADDRESS, token);
      case ATTRIBUTES -> mention(attributes, token);
      case METADATA -> mention(operands, token);
      case WORD -> writeWord(token.text());
      case STRING -> code.add(token.text());
      case PUNCTUATION -> {
        code.add(token.text());
        traits |= Trait.NOT_UNDERSTOOD.when("()[]{}<>,=*|:".indexOf(token.text().charAt(0)) < 0);
      }
      case LABEL, COMDAT, COMMENT -> traits |= Trait.NOT_UNDERSTOOD.bit();
    }
  }

  private void writeLocal(Token token, List<Token> tokens, int at) {
    if (awaitsEntry
        && numberOf(token) == 0
        && Tokens.at(tokens, at - 1).is(",")
        && Tokens.at(tokens, at + 1).is("]")) {
      // An unlabelled block that a phi names must be the entry block.
      awaitsEntry = false;
      assign(token, ENTRY);
      slots.add(Role.ENTRY.slot(token.name()));
    }
    if (numberOf(token) == 0) {
      mention(Tokens.isPointee(tokens, at) ? Role.POINTEE : Role.TYPE, token);
    } else {
      code.add(numberOf(token));
      traits |=
          Trait.NOT_UNDERSTOOD.when(
              numberOf(token) == ENTRY && Tokens.at(tokens, at - 1).is("label"));
    }
  }

  private void writeWord(String word) {
    code.add(word);
    switch (word) {
      case "asm" -> traits |= Trait.HAS_ASSEMBLY.bit();
      case "musttail" -> traits |= Trait.UNFORWARDABLE.bit();
      case "blockaddress", "dso_local_equivalent", "no_cfi" -> traits |= Trait.NOT_UNDERSTOOD.bit();
      case "@llvm.experimental.noalias.scope.decl" -> operands = Role.HINT;
      default -> traits |= Trait.ANCHORED.when(word.charAt(0) == '@' && seesItsFrame(word));
    }
  }

  /** Whether an intrinsic's answer depends on which calls were inlined. */
  private static boolean seesItsFrame(String intrinsic) {
    return intrinsic.contains("returnaddress")
        || intrinsic.startsWith("@llvm.frameaddress")
        || intrinsic.startsWith("@llvm.sponentry")
        || (intrinsic.startsWith("@llvm.eh.") && !intrinsic.startsWith("@llvm.eh.typeid"))
        || intrinsic.startsWith("@llvm.localescape")
        || intrinsic.startsWith("@llvm.coro.id");
  }

  private void mention(Role role, Token token) {
    code.add(token.kind() == TokenKind.CALLEE ? "@(" : token.text());
    slots.add(role.slot(token.name()));
  }
}
