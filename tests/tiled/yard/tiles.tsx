<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="8" columns="8">
 <image source="tiles.svg" width="128" height="16"/>
 <tile id="1" type="wall"/>
 <tile id="2" type="chest"/>
 <tile id="3" type="mimic"/>
 <tile id="4" type="trap"/>
</tileset>
