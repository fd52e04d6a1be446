<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thunkgraph</groupId>
    <artifactId>thunkgraph</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>thunkgraph-commands</artifactId>
  <description>Subprocess thunks, the sandbox and graph files</description>

  <dependencies>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-strategies</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.17.0</version>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
