package dev.thunkgraph.ir.share;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.share.Edit.Fate;
import dev.thunkgraph.ir.share.Edit.Provision;
import dev.thunkgraph.ir.share.Edit.Redirect;
import dev.thunkgraph.ir.text.Attachments;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Header;
import dev.thunkgraph.ir.text.Kind;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.ModuleText.Renaming;
import dev.thunkgraph.ir.text.Names;
import dev.thunkgraph.ir.text.Packed;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes a module with the edits of a {@link Sharing}. What they do not touch stays as it was. */
public final class Rewriter {
  private final ModuleText module;
  private final ByteWriter out;

  // By the number of a function's name.
  private final @Nullable Edit[] edits;
  private final @Nullable Entity[] functions;
  private final @Nullable String[] references;

  /** The function that gives each shared body its type here. */
  private final Map<String, Integer> providers = new HashMap<>();

  private Rewriter(ModuleText module, byte[] encoded) {
    this.module = module;
    out = new ByteWriter(module.roughSize());
    edits = new Edit[module.nameCount()];
    functions = new Entity[edits.length];
    references = new String[edits.length];
    for (ByteReader in = new ByteReader(encoded); in.remaining() > 0; ) {
      Edit edit = Edit.read(in);
      edits[edit.name] = edit;
      if (edit.provision != Provision.NONE && module.hasTypedPointers()) {
        boolean own = edit.provision == Provision.ITSELF;
        providers.put(own ? Names.unquote(module.name(edit.name)) : edit.shared, edit.name);
      }
    }
    for (Entity entity : module.entities()) {
      if (entity.isFunction()) {
        functions[entity.name()] = entity;
      }
    }
  }

  public static ByteWriter rewrite(Tree stored, Blob edits, Content content) {
    ModuleText module = new ModuleText(stored, content);
    Rewriter rewriter = new Rewriter(module, Packed.read(edits, content));
    module.entities().forEach(rewriter::write);
    return rewriter.out;
  }

  private void write(Entity entity) {
    boolean edited = entity.isFunction() || entity.form() == Form.COMDAT;
    Edit edit = edited ? edits[entity.name()] : null;
    if (edit != null && entity.form() != Form.COMDAT) {
      write(entity, edit);
    } else if (edit == null ? entity.form() != Form.SUMMARY : isDefined(edit)) {
      // A ThinLTO summary would describe the functions as they were, so it goes.
      module.writeLead(entity, out);
      module.write(entity, this::renamed, out);
    }
  }

  private static boolean isDefined(Edit edit) {
    return edit.fate == Fate.KEEP || edit.fate == Fate.FORWARD;
  }

  private void write(Entity function, Edit edit) {
    boolean provides = edit.provision != Provision.NONE && edit.provision != Provision.ITSELF;
    if (edit.fate == Fate.REMOVE && !provides) {
      return;
    }
    module.writeLead(function, out);
    if (provides) {
      provide(function, edit);
      write(edit.fate == Fate.REMOVE ? "" : "\n\n");
    }
    switch (edit.fate) {
      case KEEP -> keep(function, edit);
      case DECLARE -> write(StandIns.declaration(module.header(function)));
      case FORWARD ->
          write(StandIns.forwarder(module.header(function), edit.retained, reference(edit)));
      case ALIAS -> {
        Header header = module.header(function);
        String pointer = module.hasTypedPointers() ? header.type() + "*" : "ptr";
        write(StandIns.alias(header, pointer, reference(edit)));
      }
      case REMOVE -> {}
    }
  }

  private void keep(Entity function, Edit edit) {
    if (function.form() == Form.DECLARATION) {
      module.write(function, Renaming.NONE, out);
    } else if (!edit.retained && !edit.dropsHints) {
      module.write(function, this::renamed, out);
    } else {
      write("define " + StandIns.qualifiers(module.qualifiers(function), edit.retained));
      writeBody(function, edit, false);
    }
  }

  private void provide(Entity function, Edit edit) {
    boolean hidden =
        edit.provision == Provision.HIDDEN_BODY || edit.provision == Provision.HIDDEN_DECLARATION;
    if (edit.providesBody()) {
      write(hidden ? "define hidden " : "define internal ");
      writeBody(function, edit, true);
    } else {
      write(
          StandIns.declaration(hidden ? "hidden " : "", module.header(function), sharedName(edit)));
    }
  }

  /** A body that moves takes the shared name, and leaves its comdat. */
  private void writeBody(Entity function, Edit edit, boolean moves) {
    if (!edit.dropsHints && !moves) {
      module.writeBody(function, this::renamed, out);
      return;
    }
    List<Token> tokens = module.lexer(function).rest();
    int comdat = moves ? Tokens.find(tokens, "comdat") : -1;
    boolean named = !moves;
    int line = 0;
    int at = 0;
    StringBuilder text = new StringBuilder();
    while (at < tokens.size()) {
      Token token = tokens.get(at);
      int kind = token.is(",") ? at + 1 : at;
      if (at == comdat || (edit.dropsHints && Attachments.isHint(tokens, kind))) {
        at = at == comdat ? at + 1 : kind + 2;
        continue;
      }
      if (token.line() > line) {
        text.append(token.kind() == Kind.LABEL ? "\n\n" : token.is("}") ? "\n" : "\n  ");
      } else if (token.spaced()) {
        text.append(' ');
      }
      String other =
          token.kind().isGlobal() ? renamed(token.kind(), function.holes()[token.name()]) : null;
      if (!named && token.kind() == Kind.CALLEE) {
        other = sharedName(edit);
        named = true;
      }
      text.append(other == null ? token.text() : other);
      line = token.line();
      at++;
    }
    write(text.toString());
  }

  private @Nullable String renamed(Kind kind, int name) {
    Edit edit = edits[name];
    boolean redirected =
        edit != null
            && (edit.redirect == Redirect.ALL
                || (edit.redirect == Redirect.CALLS && kind == Kind.CALLEE));
    return edit != null && redirected ? reference(edit) : null;
  }

  /** The shared body, as a pointer of the type that this function had. */
  private String reference(Edit edit) {
    String reference = references[edit.name];
    if (reference == null) {
      reference = sharedName(edit);
      Integer provider = providers.get(edit.shared);
      if (provider != null && !typeOf(provider).equals(typeOf(edit.name))) {
        reference =
            "bitcast (" + typeOf(provider) + "* " + reference + " to " + typeOf(edit.name) + "*)";
      }
      references[edit.name] = reference;
    }
    return reference;
  }

  private String typeOf(int name) {
    return module.header(Objects.requireNonNull(functions[name])).type();
  }

  private static String sharedName(Edit edit) {
    return "@" + Names.quote(edit.shared);
  }

  private void write(String text) {
    ModuleText.write(text, out);
  }
}
