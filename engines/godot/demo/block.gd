@tool
extends StaticBody3D
## A box that bars the way and the view.

@export var size := Vector3.ONE
@export var color := Color("77809a")


func _ready() -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	var looks := MeshInstance3D.new()
	looks.mesh = BoxMesh.new()
	looks.mesh.size = size
	looks.material_override = material
	add_child(looks)
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = size
	add_child(collider)
