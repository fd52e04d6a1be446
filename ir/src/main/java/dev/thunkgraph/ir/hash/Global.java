package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.Entity;
import org.jspecify.annotations.Nullable;

/** A function, variable or alias, while its module is summarised. */
final class Global {
  final Entity entity;
  final String name;
  final int index;
  Linkage linkage = Linkage.STRONG;
  boolean defined;
  boolean constant;
  int traits;

  /** Whether its content is all that tells it from another. */
  boolean interchangeable;

  /** How many globals take its address. */
  int users;

  private @Nullable Global lastUser;
  @Nullable Shape shape;
  @Nullable Hash address;

  Global(Entity entity, String name, int index) {
    this.entity = entity;
    this.name = name;
    this.index = index;
  }

  /** All uses by one global come in a row. */
  void noteUser(Global user) {
    users += user == lastUser ? 0 : 1;
    lastUser = user;
  }

  /** Whether its name may mean something else in another module. */
  boolean isLocal() {
    return linkage == Linkage.LOCAL || (!defined && Trait.NAMED_BY_ASSEMBLY.in(traits));
  }

  /** Such a reference also takes no member out of an archive. */
  boolean mayBeAbsent() {
    return !defined && linkage == Linkage.WEAK;
  }

  boolean isDefinedFunction() {
    return entity.form() == Entity.Form.DEFINITION;
  }
}
