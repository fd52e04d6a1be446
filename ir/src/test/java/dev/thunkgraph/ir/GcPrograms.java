package dev.thunkgraph.ir;

import java.util.Random;

/** Programs in the abstract model, each with a {@code @run}, and a collector that moves always. */
@SuppressWarnings("OrphanedFormatString") // LLVM's names start with a percent sign.
final class GcPrograms {
  /**
   * Each allocation and each poll moves all that the roots reach, and fills the old copies with -1.
   * It finds them on the shadow stack, or in the stack map of x86-64.
   */
  static final String COLLECTOR =
      """
      #include <stdio.h>
      #include <stdlib.h>
      #include <string.h>
      struct Node { long value; Node *left, *right; long extra; Node* moved; long epoch; };
      struct Frame { Frame* next; const int* count; Node* roots[]; };
      extern "C" {
        __attribute__((weak)) Frame* llvm_gc_root_chain;
        long run();
        static long epoch, survivors;
        static Node* move(Node* old) {
          if (!old || old->epoch == epoch) return old && old->moved ? old->moved : old;
          Node* copy = (Node*) memcpy(malloc(sizeof(Node)), old, sizeof(Node));
          memset(old, -1, sizeof(Node));
          old->moved = copy; old->epoch = copy->epoch = epoch; survivors++;
          copy->left = move(copy->left); copy->right = move(copy->right);
          return copy;
        }
        struct Function { long address, frameSize, records; };
        struct Location { char kind, unused; short size, reg, unused2; int offset; };
        struct Record { long id; unsigned offset; short flags, count; Location locations[]; };
        struct StackMap { int version, functions, constants, records; Function all[]; };
        extern __attribute__((weak)) StackMap __LLVM_StackMaps;
        static Record* find(long returnAddress, long* frameSize) {
          StackMap* map = &__LLVM_StackMaps;
          Record* r = (Record*) ((long*) (map->all + map->functions) + map->constants);
          for (Function* f = map->all; f < map->all + map->functions; f++)
            for (int i = 0; i < f->records; i++) {
              if (f->address + r->offset == returnAddress) { *frameSize = f->frameSize; return r; }
              r = (Record*) ((((long) (r->locations + r->count) + 7) & -8) + 8);
            }
          return 0;
        }
        // After three constants, a record has a base and a derived pointer for each live value.
        static void moveStatepoints(char* sp) {
          for (long size; Record* r = find(((long*) sp)[-1], &size); sp += size + 8) {
            char* moved[r->count];
            auto slot = [&](int i) {
              if (r->locations[i].kind != 3 || r->locations[i].reg != 7) abort();
              return (char**) (sp + r->locations[i].offset);
            };
            auto isConstant = [&](int i) { return r->locations[i].kind >= 4; };
            for (int i = 3; i < r->count; i += 2)
              if (!isConstant(i)) moved[i] = (char*) move((Node*) *slot(i)) + (*slot(i + 1) - *slot(i));
            for (int i = 3; i < r->count; i += 2)
              if (!isConstant(i)) *slot(i + 1) = moved[i];
          }
        }
        static void collect(void* frame) {
          epoch++; survivors = 0;
          for (Frame* f = llvm_gc_root_chain; f; f = f->next)
            for (int i = 0; i < *f->count; i++) f->roots[i] = move(f->roots[i]);
          if (&__LLVM_StackMaps) moveStatepoints((char*) frame + 16);
        }
        #define COLLECT collect(__builtin_frame_address(0))
        void poll() { COLLECT; }
        Node* make(long value) { COLLECT; Node* n = (Node*) calloc(1, sizeof(Node)); n->value = value; return n; }
        Node* makeOrThrow(long value) { COLLECT; Node* n = (Node*) calloc(1, sizeof(Node)); n->value = value; if (value < 0) throw value; return n; }
        long live() { COLLECT; return survivors; }
      }
      int main() { printf("%ld", run()); }
      """;

  private static String program(String functions) {
    return ("""
            %Node = type { i64, REF, REF, i64 }
            declare void @poll() memory(read) nounwind
            declare noalias REF @make(i64) nounwind
            """
            + functions)
        .replace("REF", "ptr addrspace(1)");
  }

  /** Prints 42. */
  static final String POLL =
      program(
          """
          define i64 @run() gc "statepoint-example" {
            %p = call REF @make(i64 42)
            call void @poll()
            %v = load i64, REF %p
            ret i64 %v
          }
          """);

  /** Prints 55. */
  static final String LIST =
      program(
          """
          define REF @list(i64 %n) {
          entry:
            %empty = icmp eq i64 %n, 0
            br i1 %empty, label %none, label %some
          none:
            ret REF null
          some:
            %less = sub i64 %n, 1
            %tail = tail call REF @list(i64 %less)
            %head = tail call REF @make(i64 %n)
            %next = getelementptr inbounds %Node, REF %head, i32 0, i32 1
            store REF %tail, REF %next
            ret REF %head
          }
          define i64 @sum(REF noalias readonly %0) memory(read) {
            %2 = icmp eq REF %0, null
            br i1 %2, label %9, label %3
          3:
            %4 = getelementptr %Node, REF %0, i32 0, i32 1
            %5 = load REF, REF %4
            %6 = call i64 @sum(REF readonly %5) #0
            %7 = load i64, REF %0, !invariant.load !0
            %8 = add i64 %6, %7
            br label %9
          9:
            %10 = phi i64 [ 0, %1 ], [ %8, %3 ]
            call void @poll() #0
            ret i64 %10
          }
          define i64 @run() {
            %l = call REF @list(i64 10)
            %s = call i64 @sum(REF %l)
            ret i64 %s
          }
          attributes #0 = { nounwind memory(read) "memory(read)" }
          !0 = !{}
          """);

  /** Prints 57. */
  static final String TREE =
      program(
          """
          define REF @tree(i64 %depth) {
          entry:
            %node = call REF @make(i64 %depth)
            %leaf = icmp eq i64 %depth, 1
            br i1 %leaf, label %done, label %grow
          grow:
            %less = sub i64 %depth, 1
            %l = getelementptr %Node, REF %node, i32 0, i32 1
            %r = getelementptr %Node, REF %node, i32 0, i32 2
            %left = call REF @tree(i64 %less)
            %right = call REF @tree(i64 %less)
            store REF %left, REF %l
            store REF %right, REF %r
            br label %done
          done:
            ret REF %node
          }
          define i64 @total(REF %node) {
          entry:
            %none = icmp eq REF %node, null
            br i1 %none, label %zero, label %add
          zero:
            ret i64 0
          add:
            call void @poll()
            %all = load %Node, REF %node
            %left = extractvalue %Node %all, 1
            %right = extractvalue %Node %all, 2
            %own = extractvalue %Node %all, 0
            %a = call i64 @total(REF %left)
            %b = call i64 @total(REF %right)
            %ab = add i64 %a, %b
            %sum = add i64 %ab, %own
            ret i64 %sum
          }
          define i64 @run() {
            %t = call REF @tree(i64 5)
            %s = call i64 @total(REF %t)
            ret i64 %s
          }
          """);

  /** Two phis that swap. Prints 55. */
  static final String LOOP =
      program(
          """
          define i64 @run() {
          entry:
            %one = call REF @make(i64 1)
            %zero = call REF @make(i64 0)
            br label %loop
          loop:
            %a = phi REF [ %one, %entry ], [ %b, %loop ]
            %b = phi REF [ %zero, %entry ], [ %a, %loop ]
            %last = phi REF [ undef, %entry ], [ %b, %loop ]
            %i = phi i64 [ 1, %entry ], [ %j, %loop ]
            call void @poll()
            %x = load i64, REF %a
            %y = load i64, REF %b
            %z = add i64 %x, %y
            store i64 %z, REF %b
            %j = add i64 %i, 1
            %more = icmp ule i64 %j, 11
            br i1 %more, label %loop, label %done
          done:
            %r = load i64, REF %last
            %s = sub i64 %z, %r
            ret i64 %s
          }
          """);

  /** A cursor that walks past the end of an object that nothing else holds. Prints 12. */
  static final String DERIVED =
      program(
          """
          define i64 @run() {
          entry:
            %p = call REF @make(i64 5)
            %field = getelementptr i64, REF %p, i64 3
            store i64 7, REF %field
            %end = getelementptr i64, REF %p, i64 6
            br label %loop
          loop:
            %cursor = phi REF [ %p, %entry ], [ %next, %loop ]
            %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
            %next = getelementptr i64, REF %cursor, i64 3
            call void @poll()
            %v = load i64, REF %cursor
            %more = add i64 %sum, %v
            %over = icmp eq REF %next, %end
            br i1 %over, label %done, label %loop
          done:
            ret i64 %more
          }
          """);

  /** Prints 43. */
  static final String INVOKE =
      program(
          """
          declare REF @makeOrThrow(i64)
          declare i32 @__gxx_personality_v0(...)
          define i64 @attempt(REF %p, i64 %n) personality ptr @__gxx_personality_v0 {
          entry:
            %made = invoke REF @makeOrThrow(i64 %n)
                    to label %join unwind label %caught
          caught:
            %e = landingpad { ptr, i32 }
                    catch ptr null
            br label %join
          join:
            %q = phi REF [ %made, %entry ], [ %p, %caught ]
            call void @poll()
            %a = load i64, REF %q
            %b = load i64, REF %p
            %sum = add i64 %a, %b
            ret i64 %sum
          }
          define i64 @run() {
            %variable = alloca REF
            %p = call REF @make(i64 10)
            store REF %p, ptr %variable
            %x = call i64 @attempt(REF %p, i64 13)
            %again = load REF, ptr %variable
            %y = call i64 @attempt(REF %again, i64 -1)
            %sum = add i64 %x, %y
            ret i64 %sum
          }
          """);

  /** Prints 1: of its two objects, the one that is not used again is no root. */
  static final String GARBAGE =
      program(
          """
          declare i64 @live()
          define i64 @run() {
            %dies = call REF @make(i64 1)
            %stays = call REF @make(i64 2)
            store i64 3, REF %dies
            %n = call i64 @live()
            store i64 4, REF %stays
            ret i64 %n
          }
          """);

  private GcPrograms() {}

  /**
   * Functions that jump at random among blocks, and pass base and derived pointers between
   * variables. Promoting those to values gives phis and selects of every kind.
   */
  static String random(Random random, int functions) {
    StringBuilder text = new StringBuilder();
    StringBuilder run = new StringBuilder("define i64 @run() {\n  %x0 = add i64 0, 0\n");
    for (int f = 0; f < functions; f++) {
      text.append(
          "define i64 @f%d() {\n  %%sum = alloca i64\n  store i64 0, ptr %%sum\n".formatted(f));
      text.append("  %fuel = alloca i64\n  store i64 30, ptr %fuel\n");
      for (int v = 0; v < 6; v++) {
        text.append(
            "  %%v%d = alloca REF\n  %%first%<d = call REF @make(i64 %<d)\n  store REF %%first%<d, ptr %%v%<d\n"
                .formatted(v));
      }
      text.append("  br label %b0\n");
      for (int b = 0; b < 5; b++) {
        text.append("b%d:\n".formatted(b));
        for (int s = 0; s < 4; s++) {
          text.append(statement(random).replace("%t", "%t" + b + s));
        }
        text.append(
            """
              %%t = load i64, ptr %%fuel
              %%t.less = sub i64 %%t, 1
              store i64 %%t.less, ptr %%fuel
              %%t.way = urem i64 %%t, 3
              %%t.empty = icmp eq i64 %%t, 0
              %%t.next = select i1 %%t.empty, i64 9, i64 %%t.way
              switch i64 %%t.next, label %%end [ i64 0, label %%b%d i64 1, label %%b%d i64 2, label %%b%d ]
            """
                .formatted(random.nextInt(5), random.nextInt(5), (b + 1) % 5)
                .replace("%t", "%t" + b));
      }
      text.append("end:\n  %result = load i64, ptr %sum\n  ret i64 %result\n}\n");
      run.append(
          "  %%r%d = call i64 @f%<d()\n  %%x%d = xor i64 %%x%1$d, %%r%1$d\n".formatted(f, f + 1));
    }
    return program(text + "" + run + "  ret i64 %x" + functions + "\n}\n");
  }

  /** The variables 0 to 2 hold objects, and 3 to 5 pointers to their first or last number. */
  private static String statement(Random random) {
    int base = random.nextInt(3);
    int inner = 3 + random.nextInt(3);
    int any = random.nextInt(6);
    return switch (random.nextInt(7)) {
      case 0 -> "  call void @poll()\n";
      case 1 ->
          "  %%t = call REF @make(i64 %d)\n  store REF %%t, ptr %%v%d\n"
              .formatted(random.nextInt(99), base);
      case 2 ->
          "  %%t = load REF, ptr %%v%d\n  store REF %%t, ptr %%v%d\n"
              .formatted(any, any < 3 ? base : inner);
      case 3 ->
          "  %%t = load REF, ptr %%v%d\n  %%t.in = getelementptr i64, REF %%t, i64 3\n  store REF %%t.in, ptr %%v%d\n"
              .formatted(base, inner);
      case 4 ->
          """
            %%t.a = load REF, ptr %%v%d
            %%t.b = load REF, ptr %%v%d
            %%t.n = load i64, ptr %%sum
            %%t.odd = trunc i64 %%t.n to i1
            %%t = select i1 %%t.odd, REF %%t.a, REF %%t.b
            store REF %%t, ptr %%v%d
          """
              .formatted(any, random.nextInt(6), inner);
      default ->
          """
            %%t = load REF, ptr %%v%d
            %%t.v = load i64, REF %%t
            %%t.n = load i64, ptr %%sum
            %%t.m = mul i64 %%t.n, 31
            %%t.s = add i64 %%t.m, %%t.v
            store i64 %%t.s, ptr %%sum
            %%t.w = add i64 %%t.v, 1
            store i64 %%t.w, REF %%t
          """
              .formatted(any);
    };
  }
}
