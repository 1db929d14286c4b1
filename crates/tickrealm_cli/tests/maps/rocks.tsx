<?xml version="1.0" encoding="UTF-8"?>
<tileset name="rocks" tilewidth="16" tileheight="16" spacing="1" margin="1" tilecount="4" columns="2">
 <image source="rocks.png" width="35" height="35" trans="ff00ff"/>
 <tile id="1" class="boulder"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="2"><objectgroup><object id="1" x="2" y="2" width="12" height="12"/></objectgroup></tile>
</tileset>
