#pragma once

#include <cstdint>
#include <glm/vec3.hpp>

// Converts between the town's axes and units and an engine's. docs/integration.md has the table.
namespace townsfolk::client {

enum class Engine : std::uint8_t { kNone, kUnity, kUnreal, kGodot };

// For a position or a velocity.
glm::vec3 to_engine(Engine engine, glm::vec3 vector);
glm::vec3 from_engine(Engine engine, glm::vec3 vector);
// The rotation about the engine's up axis that points a model along a heading.
float yaw_of(Engine engine, float heading_rad);
float heading_of(Engine engine, float yaw);

}  // namespace townsfolk::client
