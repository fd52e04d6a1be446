package dev.thunkgraph.ir.share;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.Linkage;
import dev.thunkgraph.ir.hash.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A symbol of the linked program, with its definitions and declarations in all modules. */
final class LinkSymbol {
  final String name;
  final List<SymbolMention> mentions = new ArrayList<>(1);

  /** Its one body, if it is a function that may share that with others. */
  @Nullable SymbolMention body;

  boolean defined;

  /** Whether some module only declares it. */
  boolean isDeclared;

  /** Whether {@link DeadFunctions} has removed it. */
  boolean unused;

  int strongDefinitions;
  private int traits;
  private boolean discardable = true;

  LinkSymbol(String name) {
    this.name = name;
  }

  void add(SymbolMention mention) {
    mentions.add(mention);
    traits |= mention.symbol.traits();
    isDeclared |= !mention.symbol.defined();
    if (mention.symbol.defined()) {
      defined |= mention.linkage() != Linkage.AVAILABLE;
      discardable &= mention.linkage().isDiscardable();
      strongDefinitions += mention.linkage() == Linkage.STRONG ? 1 : 0;
    }
  }

  void anchor() {
    traits |= Trait.ANCHORED.bit();
  }

  boolean has(Trait trait) {
    return trait.in(traits);
  }

  boolean isLocal() {
    return mentions.get(0).linkage() == Linkage.LOCAL;
  }

  /** Whether it can go once no call of it is left. */
  boolean isOnlyCalled() {
    return has(Trait.CALLED) && !has(Trait.ADDRESSED) && !has(Trait.ANCHORED) && !isDeclared;
  }

  boolean isDiscardable() {
    return discardable;
  }

  /** Whether the name must stay, though every call may go elsewhere. */
  boolean isNeeded() {
    // An inline function that no input uses is there for the sake of some other object.
    boolean forOthers = !isLocal() && !has(Trait.CALLED) && !has(Trait.ADDRESSED);
    return !discardable
        || forOthers
        || has(Trait.ALIASED)
        || (has(Trait.ADDRESSED) && has(Trait.ADDRESS_MATTERS));
  }

  /** Once all mentions are added, finds the needless copies, and the {@link #body}. */
  void resolve(SharingRules rules) {
    if (has(Trait.ANCHORED) || has(Trait.ALWAYS_INLINED)) {
      return;
    }
    List<SymbolMention> definitions = new ArrayList<>(mentions.size());
    for (SymbolMention mention : mentions) {
      if (mention.symbol.code() != null) {
        definitions.add(mention);
      }
    }
    int variants = definitions.size() < 2 ? definitions.size() : markCopies(definitions, rules);
    boolean forwards = !rules.optimised() && !has(Trait.UNFORWARDABLE);
    boolean shareable = defined && (forwards || !isNeeded());
    body = variants == 1 && shareable ? definitions.get(0) : null;
  }

  /**
   * Only copies of the definition that the linker will pick are needless. Any other stays, even
   * where the language says that it means the same: its module may inline it.
   */
  private int markCopies(List<SymbolMention> definitions, SharingRules rules) {
    if (has(Trait.REPLACEABLE)) {
      return definitions.size();
    }
    definitions.sort(
        Comparator.comparing(m -> m.linkage().isOdr() ? Linkage.KEPT_ODR : m.linkage()));
    if (rules.placesLast() && areInterchangeable(definitions)) {
      Collections.reverse(definitions);
    }
    SymbolMention first = definitions.get(0);
    int variants = 0;
    for (SymbolMention copy : definitions) {
      boolean repeats =
          copy != first
              && copy.linkage() != Linkage.STRONG
              && copy.code().local().equals(first.code().local())
              && (!rules.optimised() || copy.code().hints().equals(first.code().hints()));
      copy.original = repeats ? first : null;
      copy.needless =
          !copy.symbol.has(Trait.ALIASED)
              && (copy.linkage() == Linkage.AVAILABLE ? hasCodeElsewhere(rules) : repeats);
      variants += copy.needless ? 0 : 1;
    }
    return variants;
  }

  /** Whether it makes no difference which of them the linker picks. */
  private static boolean areInterchangeable(List<SymbolMention> definitions) {
    Hash first = definitions.get(0).code().local();
    return definitions.stream()
        .allMatch(copy -> copy.linkage().isOdr() && copy.code().local().equals(first));
  }

  /**
   * C++ gives a body to inline only where an instantiation is promised. A C program may have no
   * other definition, and link because every call was inlined.
   */
  private boolean hasCodeElsewhere(SharingRules rules) {
    return defined || (name.startsWith("_Z") && !rules.keepsLibraryBodies());
  }
}
