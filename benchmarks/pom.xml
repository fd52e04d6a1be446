<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thunkgraph</groupId>
    <artifactId>thunkgraph</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>thunkgraph-benchmarks</artifactId>
  <description>Every measured figure</description>

  <properties>
    <install.skip>true</install.skip>
    <!-- A program of one file has no package. -->
    <errorprone.tests>-Xep:DefaultPackage:OFF</errorprone.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-commands</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-reactors</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>com.esotericsoftware</groupId>
      <artifactId>kryo</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-testing</artifactId>
    </dependency>
    <!-- For examples/spring-boot. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
      <version>3.5.16</version>
      <scope>test</scope>
    </dependency>
    <!-- For examples/index. -->
    <dependency>
      <groupId>com.github.javaparser</groupId>
      <artifactId>javaparser-core</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- For examples/site. -->
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.freemarker</groupId>
      <artifactId>freemarker</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- Other modules' tests run the examples. Here they pass through Error Prone. -->
    <testSourceDirectory>${project.basedir}/../examples</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
