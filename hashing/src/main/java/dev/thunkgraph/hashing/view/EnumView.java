package dev.thunkgraph.hashing.view;

/** An enum constant, seen without its class. */
public record EnumView(String className, String name) {}
