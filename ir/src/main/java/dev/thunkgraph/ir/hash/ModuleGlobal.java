package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.Entity;
import org.jspecify.annotations.Nullable;

/**
 * The working record for one function, variable or alias while its module is summarised. It ends up
 * as a {@link Symbol}.
 */
final class ModuleGlobal {
  final Entity entity;
  final String name;
  final int index;
  Linkage linkage = Linkage.STRONG;
  boolean defined;
  boolean constant;
  int traits;

  /** Whether it is a constant that is compared by content, not by address. */
  boolean interchangeable;

  /** How many globals take its address. */
  int users;

  private @Nullable ModuleGlobal lastUser;
  @Nullable CanonicalForm shape;
  @Nullable Hash address;

  ModuleGlobal(Entity entity, String name, int index) {
    this.entity = entity;
    this.name = name;
    this.index = index;
  }

  /** Counts a user. All uses by one global are reported in a row. */
  void noteUser(ModuleGlobal user) {
    users += user == lastUser ? 0 : 1;
    lastUser = user;
  }

  /** Whether its name may mean something else in another module. */
  boolean isLocal() {
    return linkage == Linkage.LOCAL || (!defined && Trait.NAMED_BY_ASSEMBLY.in(traits));
  }

  /**
   * Whether it is a weak reference, which may stay undefined and pulls no member from an archive.
   */
  boolean mayBeAbsent() {
    return !defined && linkage == Linkage.WEAK;
  }

  boolean isDefinedFunction() {
    return entity.form() == Entity.Form.DEFINITION;
  }
}
