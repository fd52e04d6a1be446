package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The symbol table of one LLVM module: looks up its globals, types, attribute groups, comdats and
 * metadata by name.
 */
final class ModuleScope {
  final ModuleText module;
  final List<ModuleGlobal> globals = new ArrayList<>();

  /** The entities that define no name. */
  final List<Entity> nameless = new ArrayList<>();

  private final Map<Form, @Nullable Entity[]> named = new EnumMap<>(Form.class);
  private final @Nullable ModuleGlobal[] byNumber;
  private final Map<String, ModuleGlobal> byName = new HashMap<>();

  ModuleScope(ModuleText module) {
    this.module = module;
    byNumber = new ModuleGlobal[module.nameCount()];
    for (Entity entity : module.entities()) {
      Form form = entity.form();
      if (entity.name() < 0) {
        nameless.add(entity);
      } else if (form == Form.DEFINITION || form == Form.DECLARATION || form == Form.GLOBAL) {
        ModuleGlobal global = new ModuleGlobal(entity, linkName(entity.name()), globals.size());
        globals.add(global);
        byNumber[entity.name()] = global;
        if (byName.put(global.name, global) != null) {
          throw new MalformedException(
              entity.line(), "@" + LlvmNames.readable(global.name) + " is already defined");
        }
      } else {
        named.computeIfAbsent(form, absent -> new Entity[byNumber.length])[entity.name()] = entity;
      }
    }
    for (int name = 0; name < byNumber.length; name++) {
      if (module.isUsed(name, ModuleText.CALLED | ModuleText.ADDRESSED | ModuleText.PINNED)) {
        noteUses(name);
      }
    }
  }

  /** No symbol has a NUL in it, so a numbered global is kept apart from one named by digits. */
  private String linkName(int name) {
    String spelled = module.name(name);
    return LlvmNames.isNumber(spelled) ? "\0" + spelled : LlvmNames.unquote(spelled);
  }

  private void noteUses(int name) {
    ModuleGlobal global = byNumber[name];
    boolean respelled = global == null;
    if (global == null) {
      global = byName.get(linkName(name));
      byNumber[name] = global;
    }
    if (global != null) {
      global.traits |=
          Trait.CALLED.when(module.isUsed(name, ModuleText.CALLED))
              | Trait.ADDRESSED.when(module.isUsed(name, ModuleText.ADDRESSED))
              | Trait.ANCHORED.when(respelled || module.isUsed(name, ModuleText.PINNED));
    }
  }

  @Nullable Entity find(Form form, int name) {
    @Nullable Entity[] entities = named.get(form);
    return entities == null ? null : entities[name];
  }

  ModuleGlobal global(int name, Entity user) {
    ModuleGlobal global = byNumber[name];
    if (global == null) {
      throw new MalformedException(
          user.line(), "@" + LlvmNames.readable(module.name(name)) + " is used but never defined");
    }
    return global;
  }

  @Nullable ModuleGlobal global(String name) {
    return byName.get(name);
  }
}
