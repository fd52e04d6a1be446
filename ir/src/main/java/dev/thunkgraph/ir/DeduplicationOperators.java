package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.ir.hash.CanonicalForm;
import dev.thunkgraph.ir.hash.ModuleSummariser;
import dev.thunkgraph.ir.jvm.MethodHashes;
import dev.thunkgraph.ir.jvm.SplitBinary;
import dev.thunkgraph.ir.share.ModuleRewriter;
import dev.thunkgraph.ir.share.Sharing;
import dev.thunkgraph.ir.share.SharingRules;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.ModuleOrigin;
import dev.thunkgraph.ir.text.ModuleSplitter;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.TemplateCache;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/**
 * The operators of deduplication. A module expands into one thunk for each function, which computes
 * its {@link CanonicalForm}, so equal functions are analysed once. The forms become the module's
 * summary, and the summaries of all modules become a {@link Sharing}.
 */
final class DeduplicationOperators {
  /** Change it with any change to what these operators give, or to how inputs are stored. */
  static final String VERSION = "5";

  /**
   * This many definitions of a module get a thunk each, so that a drawing of the graph shows equal
   * ones joining. Later ones get a thunk only if their template is new in the module.
   */
  private static final int DEFINITIONS_DRAWN = 100;

  static final Operator1<Blob, Tree> SPLIT =
      Operator.of("split", DeduplicationOperators::split).version(VERSION);
  static final Operator2<String, Tree, Blob> MODULE =
      Operator.expanding("module", DeduplicationOperators::expand).version(VERSION);
  private static final Operator1<Blob, byte[]> FUNCTION =
      Operator.of("function", DeduplicationOperators::analyse).version(VERSION);
  private static final Operator2<String, Blob, byte[]> DEFINITION =
      Operator.expanding("definition", DeduplicationOperators::define).version(VERSION).auxiliary();
  private static final Operator3<String, Tree, List<byte[]>, Blob> SUMMARISE =
      Operator.of("summarise", DeduplicationOperators::summarise).version(VERSION);
  static final Operator2<List<Blob>, SharingRules, Sharing> SHARE =
      Operator.of("share", DeduplicationOperators::share).version(VERSION);
  static final Operator2<Tree, Blob, Blob> REWRITE =
      Operator.of("rewrite", DeduplicationOperators::rewrite).version(VERSION);
  static final Operator1<Tree, ModuleOrigin> ORIGIN =
      Operator.of("origin", DeduplicationOperators::origin).version(VERSION).auxiliary();
  static final Operator1<Tree, Blob> METHODS =
      Operator.of("methods", DeduplicationOperators::methods).version(VERSION);
  static final Operator1<List<Blob>, Blob> GROUP_METHODS =
      Operator.of("group methods", DeduplicationOperators::groupMethods).version(VERSION);

  private DeduplicationOperators() {}

  /** The sharing among stored modules, in the order in which they are linked. */
  static Thunk<Sharing> sharing(List<String> names, List<Tree> modules, SharingRules rules) {
    List<Thunk<Blob>> summaries = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      summaries.add(MODULE.call(names.get(i), modules.get(i)).named(names.get(i)));
    }
    return SHARE.apply(Thunk.all(summaries), Thunk.value(rules));
  }

  private static Tree split(Blob text) throws IOException {
    Content content = Content.current();
    return ModuleSplitter.store(content.read(text), content);
  }

  private static Thunk<Blob> expand(String name, Tree stored) {
    ModuleText module = new ModuleText(stored, Content.current());
    List<Thunk<byte[]>> functions = new ArrayList<>();
    for (Entity definition : analysedIn(module)) {
      Blob template = module.body(definition);
      Thunk<byte[]> function =
          functions.size() < DEFINITIONS_DRAWN
              ? DEFINITION.call(name + ":" + definition.line(), template)
              : FUNCTION.call(template);
      functions.add(function.named(module.label(definition)));
    }
    return SUMMARISE
        .apply(Thunk.value(name), Thunk.value(stored), Thunk.all(functions))
        .named(name);
  }

  private static List<Entity> analysedIn(ModuleText module) {
    List<Entity> definitions = new ArrayList<>();
    BitSet met = new BitSet();
    for (Entity entity : module.entities()) {
      if (entity.form() == Entity.Form.DEFINITION
          && (definitions.size() < DEFINITIONS_DRAWN || !met.get(entity.body()))) {
        met.set(entity.body());
        definitions.add(entity);
      }
    }
    return definitions;
  }

  private static Thunk<byte[]> define(String unusedPlace, Blob template) {
    return FUNCTION.call(template);
  }

  private static byte[] analyse(Blob template) {
    return CanonicalForm.analyse(TemplateCache.read(template, Content.current()));
  }

  private static Blob summarise(String name, Tree stored, List<byte[]> shapes) {
    Content content = Content.current();
    ModuleText module = new ModuleText(stored, content);
    List<CanonicalForm> byTemplate = new ArrayList<>();
    Iterator<byte[]> next = shapes.iterator();
    for (Entity definition : analysedIn(module)) {
      byte[] shape = next.next();
      if (definition.body() == byTemplate.size()) {
        byTemplate.add(CanonicalForm.decode(shape, definition.line()));
      }
    }
    return ModuleSummariser.summarise(name, module, byTemplate).store(content);
  }

  private static Sharing share(List<Blob> summaries, SharingRules rules) throws IOException {
    return Sharing.of(summaries, rules, Content.current());
  }

  private static Blob rewrite(Tree stored, Blob edits) {
    Content content = Content.current();
    return content.put(ModuleRewriter.rewrite(stored, edits, content).toBytes());
  }

  private static ModuleOrigin origin(Tree stored) {
    return ModuleOrigin.of(new ModuleText(stored, Content.current()));
  }

  private static Blob methods(Tree stored) throws IOException {
    Content content = Content.current();
    return MethodHashes.of(SplitBinary.restore(content.list(stored), content), content);
  }

  private static Blob groupMethods(List<Blob> inputs) {
    return MethodHashes.list(inputs, Content.current());
  }
}
